import { describe, expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { markerIn, testGuard } from '../support/guard.js'
import { linesOf, recordsJson, serviceLog, sourceCode, unifiedDiff } from '../support/texts.js'

const EXIT = '[exit code: 2]'
const [OPEN, LINK, DENIED] = [
  'ERROR cannot open /srv/stock.db',
  'error: cannot link libshop.so',
  'error: access denied',
]
const LOG = serviceLog(200, { 100: OPEN })
const BUILD = linesOf(100, i => (i === 60 ? LINK : `[${i + 1}/100] Compiling module${i}.c`))
const DOCKERFILE = linesOf(12, i => `COPY part${i} /srv/part${i}`)

const LOG_AND_DIFF = ['a log followed by a diff', './run.sh; git diff', [LOG, unifiedDiff()], [OPEN]]
const BOTH_STREAMS = ['stdout with stderr', './run.sh', [LOG, '[stderr]', 'retrying', DENIED], [OPEN, DENIED]]

const OURS = /^\[(?:density #|excerpt: |统计\] |… \d+(?:-\d+)?\]$|\d+\]$)/
const NOTE = / \[×\d+[^\]]*\]$/
const isLossless = ({ kind }) => kind === 'exact' || kind === 'same-values'

async function run(command, parts) {
  const source = [...parts, EXIT].join('\n')
  const session = (await testGuard()).session()
  return { source, session, ...(await session.compress({ tool: 'bash', args: { command }, text: source })) }
}

async function recalledWhole(session, marker) {
  let joined = ''
  for (let offset = 0; offset !== undefined; ) {
    const { text } = await session.recall({ marker, offset })
    joined += text.slice(text.indexOf('\n') + 1, text.lastIndexOf('\n'))
    offset = /\[nextCursor=(\d+)\]$/.exec(text)?.[1]
  }
  return joined
}

describe.each([
  LOG_AND_DIFF,
  ['a diff between two logs', './run.sh; git diff; make', [LOG, unifiedDiff(), BUILD], [OPEN, LINK]],
  ['a Dockerfile followed by build output', 'cat Dockerfile && docker build .', [DOCKERFILE, BUILD], [LINK]],
  ['source code followed by build output', 'cat check.js && make', [sourceCode(3), BUILD], [LINK]],
  ['JSON followed by ok', './parts.sh && echo ok', [recordsJson(), 'ok'], ['\nok\n']],
  BOTH_STREAMS,
  ['JSON with stderr', './parts.sh', [recordsJson(), '[stderr]', DENIED], [DENIED]],
])('%s', (_, command, parts, outcomes) => {
  test('shows only lines of the source, in order, or a form that decodes to it', async () => {
    const { source, text, decision } = await run(command, parts)
    if (isLossless(decision)) return void expect(expand(text).replace(/\s/g, '')).toBe(source.replace(/\s/g, ''))
    const lines = source.split('\n')
    let next = 0
    for (const line of text.split('\n').filter(shown => !OURS.test(shown))) {
      next = lines.indexOf(line.replace(NOTE, ''), next) + 1
      expect(next, line).toBeGreaterThan(0)
    }
    expect(next).toBe(lines.length)
  })

  test('keeps its error lines and its exit status', async () => {
    const { text } = await run(command, parts)
    for (const outcome of outcomes) expect(text).toContain(outcome)
    expect(text.split('\n').at(-1)).toBe(EXIT)
  })

  test('is left whole, or comes back whole by recall', async () => {
    const { source, session, text } = await run(command, parts)
    expect(text === source ? text : await recalledWhole(session, markerIn(text))).toBe(source)
  })
})

test.each([LOG_AND_DIFF, BOTH_STREAMS])('%s still loses the routine lines of its log', async (_, command, parts) => {
  const { source, text } = await run(command, parts)
  expect(text.length).toBeLessThan(source.length / 2)
})
