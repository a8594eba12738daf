// node bench/guard.mjs [-v] [--changes FILE] FOLDER...: how much of what a summary lost is back in the notice, for each
// folder of cases.
//
// A case is a conversation, a message to a line: `U:` is the user, `A:` the assistant, and `S:` starts the summary.
// `{lost|words}` marks a premise that the summary lacks, `{old1|words}` one that was withdrawn, and `{new1|words}` its
// correction. A folder may also hold JSON cases, with `messages`, `summary`, and the `keys` of each `lost` and `stale`.
//
// Each line of FILE is a rule, a tab, and a change of mind. Each pair is planted in a case of its language, and only it is measured.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { createGuard } from '../dist/lib/index.js'

const MARK = /\{(lost|old\d|new\d)\|([^}]*)\}/g
const BUDGETS = [1000, 600]

function textCase(text) {
  const marks = [...text.matchAll(MARK)]
  const keysOf = name => marks.filter(([, kind]) => kind === name).map(([, , words]) => words)
  const turns = text.replace(MARK, '$2').split(/^(?=[UAS]: )/m)
  const messages = turns.map(turn => ({ role: turn[0] === 'U' ? 'user' : 'assistant', content: turn.slice(3).trim() }))
  return {
    messages: messages.slice(0, -1),
    summary: messages.at(-1).content,
    lost: keysOf('lost').map(key => ({ keys: [key] })),
    stale: marks
      .filter(([, kind]) => kind.startsWith('old'))
      .map(([, kind, words]) => ({ keys: [words], correction: keysOf(kind.replace('old', 'new')) })),
  }
}

function jsonCase(text, folder) {
  const { messages, ...labels } = JSON.parse(text)
  const whole = ({ content_file: file, ...message }) =>
    file ? { ...message, content: readFileSync(join(folder, '..', file), 'utf8') } : message
  return { stale: [], ...labels, messages: messages.map(whole) }
}

const isChinese = text => /[\u4e00-\u9fff]/.test(text)

/** The rule comes early and alone. The change opens a message about something else, seven tenths of the way through. */
function planted(line, nth, cases) {
  const [rule, change] = line.split('\t')
  const pool = cases.filter(
    ({ messages }) => isChinese(messages.find(({ role }) => role === 'user').content) === isChinese(rule),
  )
  const { messages: all, summary } = pool[nth % pool.length]
  const talk = all.flatMap(({ role, content }) => (content && /user|assistant/.test(role) ? { role, content } : []))
  const turns = talk.filter(({ role }) => role === 'user')
  const late = turns[Math.floor(turns.length * 0.7)]
  late.content = [change, late.content].join(isChinese(change) ? '' : ' ')
  const messages = talk.toSpliced(
    talk.indexOf(turns[2]),
    0,
    { role: 'user', content: rule },
    { role: 'assistant', content: 'OK.' },
  )
  return { messages, summary, lost: [{ keys: [change] }], stale: [{ keys: [rule], correction: [change] }] }
}

async function measure({ messages, summary, lost, stale }, maxNoticeTokens) {
  const guard = await createGuard({
    configFile: false,
    storage: 'memory',
    settings: { maxNoticeTokens, anchorsFile: 'none' },
  })
  const report = await guard.session().compacted({ format: 'chat', hidden: messages, summary })
  await guard.close()
  const notice = report.warning ?? ''
  // A premise may be spread over two quotes that stand side by side.
  const squeezed = text => text.replace(/" "|\s/g, '')
  const has = (text, keys) => keys.some(key => squeezed(text).includes(squeezed(key)))
  return {
    notice,
    lost: lost.length,
    missed: lost.filter(({ keys }) => !has(notice, keys)).map(({ keys }) => keys[0]),
    stale: stale.length,
    revived: stale
      .filter(({ keys, correction }) => has(notice, keys) && !has(notice, correction))
      .map(({ keys }) => keys[0]),
    named: lost.filter(({ keys }) => report.lost.some(({ text }) => has(text, keys))).length,
    reported: report.lost.length,
    said: countTokens(messages.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('\n')),
    tokens: countTokens(notice),
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: 'boolean', short: 'v' }, changes: { type: 'string' } },
})
const changes = values.changes && readFileSync(values.changes, 'utf8').trim().split('\n')
for (const folder of positionals) {
  const found = readdirSync(folder).map(name =>
    (name.endsWith('.json') ? jsonCase : textCase)(readFileSync(join(folder, name), 'utf8'), folder),
  )
  const cases = changes ? changes.map((line, nth) => planted(line, nth, found)) : found
  for (const budget of BUDGETS) {
    const rows = []
    for (const each of cases) rows.push(await measure(each, budget))
    if (values.verbose) for (const { notice, missed, revived } of rows) console.log(notice, { missed, revived })
    const total = count => rows.reduce((sum, row) => sum + count(row), 0)
    const lost = total(row => row.lost)
    const figures = {
      restored: `${lost - total(row => row.missed.length)}/${lost}`,
      revived: `${total(row => row.revived.length)}/${total(row => row.stale)}`,
      named: `${total(row => row.named)} in ${total(row => row.reported)}`,
      meanSaid: Math.round(total(row => row.said) / rows.length),
      largestNotice: Math.max(...rows.map(row => row.tokens)),
    }
    console.log(JSON.stringify({ folder, cases: rows.length, budget, ...figures }))
  }
}
