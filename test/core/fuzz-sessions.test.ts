import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LARGE_CHARS } from '../../src/core/base/text.js'
import { cli } from '../support/cli.js'
import { JSON_BITS, LOG_BITS, mutated, ODD_VALUES, runs, withValues } from '../support/fuzz.js'
import { markerIn, testGuard } from '../support/guard.js'
import { asClaudeCode, lineProcess, played } from '../support/line-hosts.js'
import { BATCH, CHAT, COLUMN, compact, linesIn, said } from '../support/notices.js'
import { chores, code, read, results, step, user } from '../support/sessions.js'
import { numbered, recordsJson, serviceLog, unifiedDiff } from '../support/texts.js'

/** Some read like lines of ours. */
const BITS = [
  ...LOG_BITS,
  ...JSON_BITS.filter(bit => !/\0|\ud800/.test(bit)),
  '\n[… 1-3]\n',
  '\n[= 3 lines]\n',
  '$&',
  '😀',
]
const damaged = text => mutated(fc.constant(text), BITS)
const ERROR = '2026-03-02T09:00:00Z ERROR cannot open /srv/data/items.db'
const FILE = code('cart', 60)
const view = text => numbered(text, n => `${n}→`.padStart(7))

/** A guard that must announce no failure. */
async function watched(settings) {
  const [guard, failures] = [await testGuard({ settings }), []]
  guard.on('failure', failure => failures.push(failure))
  return { guard, failures }
}

/** Damaged parts in any order, and a whole diff and an error among them. */
const mixed = lines =>
  fc
    .tuple(damaged(serviceLog(lines)), damaged(recordsJson()), damaged(code('a', 8)))
    .chain(([log, ...rest]) => fc.shuffledSubarray([`${ERROR}\n${log}`, unifiedDiff(), ...rest], { minLength: 4 }))
    .map(parts => ({ tool: 'bash', args: { command: './run.sh; git diff' }, text: parts.join('\n'), callId: '1' }))

function expectKept(text) {
  for (const line of [ERROR, ...unifiedDiff().match(/^[-+] .*/gm)]) expect(text).toContain(line)
}

test('a result of damaged segments keeps its error and each changed line, and its marker gives it back', async () => {
  const { guard, failures } = await watched()
  let severally = 0
  await fc.assert(
    fc.asyncProperty(mixed(60), async result => {
      const { text } = await guard.session().compress(result)
      expectKept(text)
      if (text !== result.text) expect(await guard.original(markerIn(text))).toBe(result.text)
      if (/of lines \d+-\d+ only/.test(text) && text.includes('unchanged lines')) severally++
    }),
    runs(100),
  )
  expect([failures, severally > 50]).toEqual([[], true])
})

test('a worker makes of a large, damaged result what the calling thread does', async () => {
  const [apart, here] = [await watched({ workers: 1 }), await watched({ workers: 0 })]
  let rewritten = 0
  await fc.assert(
    fc.asyncProperty(mixed(Math.ceil(LARGE_CHARS / 50)), async result => {
      const made = await apart.guard.session().compress(result)
      expect(process.getActiveResourcesInfo()).toContain('ProcessWrap')
      expect(made).toEqual(await here.guard.session().compress(result))
      expectKept(made.text)
      if (made.text !== result.text) rewritten++
    }),
    runs(8),
  )
  expect([apart.failures, rewritten > 4]).toEqual([[], true])
})

test('the pointers in a file that is read again, after any change, stand for its very lines', async () => {
  const { guard, failures } = await watched({ mode: 'safe', strategies: { 'line-numbers': { enabled: false } } })
  let pointers = 0
  const versions = damaged(FILE).chain(first => fc.tuple(fc.constant(first), damaged(first)))
  await fc.assert(
    fc.asyncProperty(versions, async texts => {
      const history = [user('Go.'), ...texts.flatMap(text => read('cart.js', view(text)))]
      const [first, second] = results((await guard.session().prepare(history, CHAT)).messages)
      expect(first).toBe(view(texts[0]))
      const follow = line => {
        if (line.startsWith('[identical to')) return first
        const [, from, to, at] = /^\[= lines (\d+)-(\d+): as lines (\d+)-/.exec(line)?.map(Number) ?? []
        if (from === undefined) return line
        pointers++
        const lines = texts[0].split('\n').slice(at - 1, at + to - from)
        return numbered(lines.join('\n'), n => `${n}→`.padStart(7), from)
      }
      expect(
        second
          .replace(/^\[density #.*\n/, '')
          .split('\n')
          .map(follow)
          .join('\n'),
      ).toBe(view(texts[1]))
    }),
    runs(150),
  )
  expect([failures, pointers > 100]).toEqual([[], true])
})

test('a stubbed argument recalls whole, and leaves the others, however the call is spelt or damaged', async () => {
  const { guard, failures } = await watched()
  const written = fc
    .tuple(damaged(FILE), damaged('let a = 1'), fc.nat(2))
    .map(([old_string, new_string, indent]) =>
      JSON.stringify({ file_path: 'a.js', old_string, new_string }, null, indent),
    )
  let stubs = 0
  await fc.assert(
    fc.asyncProperty(fc.oneof(written, mutated(written, JSON_BITS)), async args => {
      const [call, result] = step('edit', {}, 'Done.')
      call.tool_calls[0].function.arguments = args
      const { messages } = await guard.session().prepare([user('Go.'), call, result, ...chores(5)], CHAT)
      const sent = messages[1].tool_calls[0].function.arguments
      if (sent === args) return
      stubs++
      const restored = JSON.parse(sent)
      for (const [field, value] of Object.entries(restored))
        if (String(value).includes('[stub, ')) restored[field] = await guard.original(markerIn(value))
      expect(restored).toEqual(JSON.parse(args))
    }),
    runs(150),
  )
  expect([failures, stubs > 75]).toEqual([[], true])
})

test("what is carried over compactions is the user's own words, whatever is among them", async () => {
  const { guard, failures } = await watched({ locale: 'en' })
  const words = fc.array(
    mutated(fc.constantFrom(BATCH, '端口必须是 5433，不要改。', 'Never push to main. Use the branch.'), BITS),
    { maxLength: 4 },
  )
  const squeezed = text => text.replace(/\s+/g, '')
  let others = 0
  await fc.assert(
    fc.asyncProperty(words, words, async (early, late) => {
      const session = guard.session()
      await compact(session, said(COLUMN, ...early))
      const { warning } = await compact(session, [user('Work went on.'), ...said(...late)], 'More was done.')
      const quoted = linesIn(warning).map(line => JSON.parse(/^- ("(?:[^"\\]|\\.)*")/.exec(line)[1]))
      expect(quoted).toContain(COLUMN)
      for (const sentence of quoted) expect(squeezed([COLUMN, ...early, ...late].join())).toContain(squeezed(sentence))
      others += quoted.length - 1
    }),
    runs(100),
  )
  expect([failures, others > 100]).toEqual([[], true])
})

const acts = fc
  .tuple(mixed(60), damaged(FILE))
  .map(([result, file]) => [
    { say: COLUMN },
    result,
    ...[FILE, file].map(text => ({ tool: 'Read', args: { file_path: 'cart.js' }, text: view(text) })),
    { compact: true },
  ])

async function expectSoundEnd(hook) {
  hook.child.stdin.end()
  expect([await hook.ended, hook.said]).toEqual([[0, null], ''])
  expect(cli(['export']).status).toBe(0)
}

test("Claude Code's hook takes damaged results without a failure, and each marker that it hands out recalls", async () => {
  const hook = lineProcess('claude-code-hook')
  const seen = { sessions: 0, segments: 0, pointers: 0 }
  await fc.assert(
    fc.asyncProperty(acts, async story => {
      let last
      const answers = await played(asClaudeCode(story, `s${seen.sessions++}`), async request => {
        last = request
        return (await hook.ask(request)).ok
      })
      expect(answers.flatMap(({ problems }) => problems)).toEqual([])
      const [result, , again] = answers.flatMap(({ text }) => text ?? [])
      expectKept(result)
      expect(answers.flatMap(({ notices }) => notices ?? []).join()).toContain(COLUMN)
      for (const marker of JSON.stringify(answers).match(/#density-[0-9a-f]+/g)) {
        const { ok } = await hook.ask({ ...last, op: 'call', tool: 'density_recall', args: { marker } })
        expect(ok.isError).toBe(false)
      }
      if (/of lines \d+-\d+ only/.test(result)) seen.segments++
      if (again.includes('[= lines')) seen.pointers++
    }),
    runs(20),
  )
  expect(Math.min(seen.segments, seen.pointers)).toBeGreaterThan(8)
  await expectSoundEnd(hook)
})

test("Claude Code's hook answers or refuses a request with any value in any field, and leaves a log that opens", async () => {
  const [hook, requests] = [lineProcess('claude-code-hook'), []]
  await played(asClaudeCode(fc.sample(acts, 1)[0]), async request => {
    requests.push(request)
    return (await hook.ask(request)).ok
  })
  const last = requests.at(-1)
  requests.push(
    { ...last, op: 'call', tool: 'density_recall', args: { marker: 'all', query: 'items' } },
    { ...last, op: 'usage', usage: { input_tokens: 900, output_tokens: 7 } },
    { ...last, op: 'command', name: 'density', line: '' },
    { ...last, op: 'turn', agent: 'a1', route: { model: 'claude-test', contextWindow: 9000 }, failures: ['late'] },
  )
  const outcomes = { ok: 0, error: 0 }
  await fc.assert(
    fc.asyncProperty(withValues(fc.constantFrom(...requests), ODD_VALUES), async ({ value: request }) => {
      const reply = await hook.ask(request)
      expect(reply).toBeDefined()
      outcomes[reply.ok ? 'ok' : 'error']++
    }),
    runs(300),
  )
  expect([outcomes.ok > 100, outcomes.error > 20]).toEqual([true, true])
  await expectSoundEnd(hook)
})
