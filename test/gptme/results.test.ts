import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { ROOT } from '../support/cli.js'
import { realGptme, textOf, unpaired, wholeText } from '../support/gptme-process.js'
import { markerIn } from '../support/guard.js'
import { filesBelow } from '../support/scratch.js'
import { linesOf, records, recordsJson, serviceLog, sourceCode, times } from '../support/texts.js'

const newest = ({ messages }) =>
  messages
    .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    .map(textOf)
    .join('\n')

const LOG = serviceLog(150, { 70: 'ERROR payment gateway timed out' })
const distinctLog = n => LOG.replaceAll('/items/', `/shelf${n}/`)
const STOCK = `[mcp]\nenabled = true\n[[mcp.servers]]\nname = "stock"\ncommand = "${process.execPath}"\nargs = ["${ROOT}test/support/mcp-server.mjs", "stock.json"]\n`

describe.each(['markdown', 'xml', 'tool'])('in the %s format', format => {
  test('the results of every kind of tool are rewritten once, recalled, and the same after a resume', async () => {
    const files = {
      'a.log': distinctLog(1),
      'b.log': distinctLog(2),
      'c.log': distinctLog(3),
      'line.json': JSON.stringify(records(60)),
      'rows.json': recordsJson(50),
      'stock.json': recordsJson(40),
      'app.js': sourceCode(),
      'strategies.yml': 'mode: safe',
    }
    const gptme = await realGptme({ format, files, config: STOCK })
    gptme.pages = { '/status': `<pre>${distinctLog(4).replaceAll('served ', '')}</pre>` }
    const steps = {
      allowlisted: ['shell', 'cat a.log'],
      multiLine: ['shell', 'if true; then\n  cat b.log; (exit 3)\nfi'],
      oneLine: ['shell', 'python3 -c "print(open(\'line.json\').read())"'],
      ipython: ['ipython', 'print(open("rows.json").read())'],
      read: ['read', 'c.log'],
      browser: ['ipython', `read_url("${gptme.url}/status")`],
      mcp: ['stock.list', { all: true }],
      code: ['read', 'app.js'],
      recall: body => ['density_recall', { marker: markerIn(wholeText(body).split('cat a.log').at(-1)), lines: '43' }],
    }
    const run = await gptme.run(['Check the service.'], Object.values(steps), {
      TOOL_ALLOWLIST: 'shell,ipython,read,browser,stock.*',
    })
    expect(run.status, run.printed).toBe(0)

    const seen = Object.fromEntries(Object.keys(steps).map((name, step) => [name, newest(gptme.requests[step + 1])]))
    for (const name of ['allowlisted', 'multiLine', 'read', 'browser']) {
      expect(seen[name], name).toMatch(/\[统计\][\s\S]*ERROR payment gateway timed out/)
      expect(seen[name].length, name).toBeLessThan(LOG.length / 4)
    }
    expect(seen.multiLine).toContain('Return code: 3')
    for (const name of ['oneLine', 'ipython', 'mcp']) expect(seen[name], name).toMatch(/#density-[\s\S]*part-39/)
    expect(JSON.parse(expand(seen.mcp.replace(/\s*<system_\w+>[\s\S]*/, '')))).toEqual(records(40))
    expect(seen.code).toContain('[lines/1')
    expect(seen.code.replace(/^ *\d+[→\t]/gm, '')).toContain(sourceCode())
    expect(seen.recall).toMatch(/\/shelf1\/\d\d status=200/)
    expect(JSON.stringify(gptme.requests[0])).toContain('density_recall')

    await gptme.run(['Anything else?'], [], { args: ['--resume'] })
    const said = ({ messages }) => messages.slice(messages.findIndex(({ role }) => role === 'user'))
    expect(gptme.requests).toHaveLength(11)
    for (const [index, request] of gptme.requests.slice(1).entries()) {
      const before = said(gptme.requests[index])
      expect(said(request).slice(0, before.length)).toEqual(before)
      expect(unpaired(request)).toEqual([])
    }
    const log = filesBelow(gptme.home).find(path => path.endsWith('conversation.jsonl'))
    expect(readFileSync(log, 'utf8')).toContain('/shelf2/100 status')
    const [ledger] = JSON.parse((await gptme.guard(['stats', '--json'])).out).sessions
    expect(ledger).toMatchObject({ requests: 11, saved: { entryCount: 8, recallCalls: 1 } })
  })

  test('two results of one reply are rewritten each on its own, though gptme joins them', async () => {
    const gptme = await realGptme({ format, files: { 'a.log': LOG, 'rows.json': recordsJson(50) } })
    const both = [
      ['shell', 'cat a.log'],
      ['ipython', 'print(open("rows.json").read())'],
    ]
    await gptme.run(['Check.'], [both])
    expect(newest(gptme.requests[1]).match(/\[density #density-/g)).toHaveLength(2)
  })

  test.each(format === 'tool' ? ['recommended', 'paper'] : ['recommended'])(
    'under %s, old results are summarised, keep their calls and never come back raw',
    async preset => {
      const note = n =>
        linesOf(110, line => `Remark ${line} on topic${n}: ${'the quick fox rests a while. '.repeat(3)}`)
      const files = {
        ...Object.fromEntries(times(18, n => [`note${n}`, note(n)])),
        'strategies.yml': `extends: ${preset}`,
      }
      const gptme = await realGptme({ format, files, variables: { GPTME_SUMMARIZE_TOOL_OUTPUTS: '1' } })
      gptme.summary = 'The notes were printed, and all is calm.'
      const script = times(18, n => ['shell', `awk 1 note${n}`])
      await gptme.run(['Go through the notes.'], script)

      const whole = gptme.requests.map(request =>
        times(18, n => wholeText(request).includes(`Remark 55 on topic${n}:`)),
      )
      for (const n of times(18, n => n)) {
        const history = whole.map(shown => Number(shown[n])).join('')
        expect(history, `note ${n}`).toMatch(n < 13 ? /^0+1{5,}0*$/ : /^0+1+$/)
      }
      expect(whole.at(-1)[0]).toBe(false)
      expect(wholeText(gptme.requests.at(-1))).toContain(gptme.summary)
      expect(gptme.summaries.every(request => wholeText(request).match(/<call>/g).length <= 3)).toBe(true)
      expect(gptme.requests.flatMap(unpaired)).toEqual([])
      const sessions = filesBelow(join(process.env.DENSITY_HOME, 'events'))
      expect(readFileSync(sessions[0], 'utf8').match(/"request-sent"/g)).toHaveLength(19)
    },
  )
})

test('a turn in which a tool showed an image becomes no card, and one without does', async () => {
  const files = { 'a.log': distinctLog(1), 'b.log': distinctLog(2), 'strategies.yml': 'surface: true' }
  const gptme = await realGptme({ files })
  const draw = 'from PIL import Image\nImage.new("RGB", (8, 8)).save("dot.png")\nview_image("dot.png")'
  const script = [['ipython', draw], ['shell', 'cat a.log'], 'Seen.', ['shell', 'cat b.log'], 'Read.', 'Bye.']
  const run = await gptme.run(['Look.', 'Read.', 'Thanks.'], script, { TOOL_ALLOWLIST: 'shell,ipython,vision' })
  expect(run.status, run.printed).toBe(0)
  const sent = wholeText(gptme.requests.at(-1))
  expect([sent.includes('Viewing image'), sent.match(/\[density card/g)?.length]).toEqual([true, 1])
})

describe('with GPTME_SUMMARIZE_TOOL_OUTPUTS=1 and nothing else set', () => {
  const topicsIn = request => [...new Set(wholeText(request).match(/topic\d+/g))].join(', ')
  const note = n => linesOf(30, line => `Remark ${line} on topic${n}: the quick fox rests a while.`)

  async function elevenCalls(summary) {
    const files = Object.fromEntries(times(11, n => [`note${n}`, note(n)]))
    const gptme = await realGptme({ files, variables: { GPTME_SUMMARIZE_TOOL_OUTPUTS: '1' } })
    gptme.summary = summary
    const { printed } = await gptme.run(
      ['Go through the notes.'],
      times(11, n => ['shell', `awk 1 note${n}`]),
    )
    const last = wholeText(gptme.requests.at(-1))
    expect(
      times(11, n => last.includes(note(n))),
      printed.slice(0, 3000),
    ).toEqual(times(11, n => n >= 6))
    return { gptme, last }
  }

  test('each result older than the last five gets a summary of three calls, from a model that reasons too', async () => {
    const { gptme, last } = await elevenCalls(request => {
      const limit = request.max_tokens ?? request.max_completion_tokens
      if (limit < 1000) return { said: '<think>Let me see', tokens: limit }
      return { said: `<think>Perhaps 4096 remarks.</think>Read ${topicsIn(request)}.`, tokens: 1000 }
    })
    expect(last.match(/(?<=Summary of previous tool calls: ).*/g)).toEqual([
      'Read topic0.',
      'Read topic0, topic1.',
      ...times(4, n => `Read topic${n}, topic${n + 1}, topic${n + 2}.`),
    ])
    expect(gptme.summaries.length).toBeLessThanOrEqual(12)
  })

  test('a model that fails leaves previews', async () => {
    const { gptme, last } = await elevenCalls(undefined)
    expect([gptme.summaries.length > 0, last.includes('Summary of previous')]).toEqual([true, false])
    expect(last.match(/(?<=Remark 0 on )topic\d+/g)).toEqual(times(11, n => `topic${n}`))
  })
})
