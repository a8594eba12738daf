import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MARKER_SOURCE, readMarkerId, writeMarker } from '../../src/core/base/marker.js'
import { CLEANUPS, clean } from '../../src/core/content/cleanups.js'
import { unchangedLines } from '../../src/core/content/diff-hunks.js'
import { peel } from '../../src/core/content/envelope.js'
import { JsonReader } from '../../src/core/content/json/parse.js'
import { minify } from '../../src/core/content/json/value.js'
import { readTranscript } from '../../src/formats/transcripts/read.js'
import { expand, InputError } from '../../src/index.js'
import { JSON_BITS, LOG_BITS, mutated, ODD_VALUES, runs, withValues } from '../support/fuzz.js'
import { compress, testGuard } from '../support/guard.js'
import { recordsJson, serviceLog, taggedRead, times, unifiedDiff } from '../support/texts.js'
import { anthropicRequest, claudeCodeLog, codexLog, dshLog, gptmeLog, jsonl } from '../support/transcripts.js'

/** What `read` gives, or nothing if it throws the one kind of error that it may. */
function unless(Refusal, read) {
  try {
    return read()
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

test('a damaged table decodes to valid JSON, or is refused', async () => {
  const rows = times(8, i => ({
    id: i,
    code: `00${i}`,
    kind: 'the same in every row',
    url: `https://example.org/a/long/way/down/${i}`,
    owner: { login: `a, "${i}"`, teams: [{ slug: `t${i}` }] },
    ...(i === 3 && { note: 'two\nlines', parts: JSON.parse(recordsJson(6)) }),
  }))
  const rewrites = []
  for (const value of [rows, Object.fromEntries(rows.map(row => [`k${row.id}`, row]))])
    rewrites.push((await compress(JSON.stringify(value, null, 4))).text)
  for (const rewrite of rewrites) expect(rewrite).toContain('table of 8 rows')
  const bodyAt = rewrites[0].indexOf('table of')
  const bodies = fc.constantFrom(...rewrites.map(rewrite => rewrite.slice(rewrite.indexOf('table of'))))
  const bits = [...JSON_BITS, '…', '↓', '[0]', '(string)', '\n\t', 'table of 2 rows\n', 'every row also has: ']
  let decoded = 0
  fc.assert(
    fc.property(mutated(bodies, bits), body => {
      const json = unless(InputError, () => expand(rewrites[0].slice(0, bodyAt) + body))
      if (json === undefined) return
      decoded++
      expect(() => JSON.parse(json)).not.toThrow()
    }),
    runs(3000),
  )
  expect(decoded).toBeGreaterThan(300)
})

test('the JSON reader accepts what JSON.parse does, but for repeated keys, and reads the same values', () => {
  fc.assert(
    fc.property(mutated(fc.json({ maxDepth: 4 }), JSON_BITS), text => {
      const expected = unless(SyntaxError, () => JSON.parse(text))
      const read = () => new JsonReader(text).document()
      const value = unless(SyntaxError, read)
      if (value !== undefined) expect(JSON.stringify(JSON.parse(minify(value)))).toBe(JSON.stringify(expected))
      else if (expected !== undefined) expect(read).toThrow('a repeated key')
    }),
    runs(3000),
  )
})

test('in a damaged diff, no change or header is taken for an unchanged line', () => {
  const bits = ['\n', '\n+', '\n-', '\n ', '\r', '9', '\n@@ -1 +1 @@\n', '\n@@ -0,0 +1,2 @@\n', '\n\\ No newline\n']
  let read = 0
  fc.assert(
    fc.property(mutated(fc.constant(unifiedDiff(2)), bits), text => {
      const lines = text.split('\n')
      const unchanged = [...(unchangedLines(lines) ?? [])]
      if (unchanged.length > 0) read++
      expect(unchanged.filter(index => !/^(?: |\r?$)/.test(lines[index]))).toEqual([])
    }),
    runs(2000),
  )
  expect(read).toBeGreaterThan(200)
})

test('a damaged log fails no strategy, and keeps its error', async () => {
  const guard = await testGuard()
  const error = '2026-03-02T09:00:00Z ERROR cannot open /srv/data/items.db'
  const half = mutated(fc.constant(serviceLog(30)), LOG_BITS)
  let rewritten = 0
  await fc.assert(
    fc.asyncProperty(half, half, async (before, after) => {
      const { text, decision } = await guard.session().compress({ text: `${before}\n${error}\n${after}` })
      if (decision.strategy === 'log-stats') rewritten++
      expect(decision.attempts.filter(({ verdict }) => verdict !== 'no-saving')).toEqual([])
      expect(text).toContain(error)
    }),
    runs(200),
  )
  expect(rewritten).toBeGreaterThan(100)
})

test('cleaning a line only takes characters out', () => {
  fc.assert(
    fc.property(mutated(fc.constant(serviceLog(1)), LOG_BITS), fc.subarray([...CLEANUPS]), (line, cleanups) => {
      let at = 0
      for (const character of clean(line, cleanups)) {
        at = line.indexOf(character, at) + 1
        expect(at).toBeGreaterThan(0)
      }
    }),
    runs(300),
  )
})

test('peeling a wrapper loses nothing but a gutter', () => {
  const wrapped = fc.constantFrom(
    taggedRead('a.txt', 'one\ntwo'),
    'Ran command: `ls`\n\n```stdout\none\n```\n\n```stderr\ntwo\n```\n\nReturn code: 1\n',
    'Exit code: 0\nWall time: 1 s\nOutput:\none\n[stderr]\ntwo\n[exit code: 1]',
    '     1\tone\n     2\ttwo\n\n<system-reminder>\nMind.\n</system-reminder>\n',
    '```a/b.txt\none\n```',
    '',
  )
  const bits = ['\n', '\r\n', '`', '```', '\n```\n', '[stderr]\n', '<output>\n', '\n</output>', 'Result:\n', '1: ']
  fc.assert(
    fc.property(mutated(wrapped, bits), fc.boolean(), (text, isRead) => {
      const { head, body, tail, numbered, firstLine } = peel(text, isRead)
      if (!numbered) return void expect(head + body + tail).toBe(text)
      expect([text.startsWith(head), text.endsWith(tail)]).toEqual([true, true])
      const lines = text
        .slice(head.length, text.length - tail.length)
        .replace(/\n$/, '')
        .split('\n')
      const kept = body.split('\n')
      expect(kept).toHaveLength(lines.length)
      for (const [index, line] of lines.entries()) {
        const gutter = line.slice(0, line.length - kept[index].length)
        expect(gutter + kept[index]).toBe(line)
        expect(gutter).toMatch(new RegExp(`^\\s*${firstLine + index}[\\s:|→]*$`))
      }
    }),
    runs(3000),
  )
})

const marker = fc.record({
  id: fc.stringMatching(/^[0-9a-f]{8,64}$/),
  bytes: fc.nat(),
  locale: fc.constantFrom('en', 'zh'),
  canRecall: fc.boolean(),
})

test('every marker is found in any text, and gives its id back', () => {
  fc.assert(
    fc.property(marker, fc.string(), fc.string(), (fields, before, after) => {
      const text = before + writeMarker(fields) + after
      expect([new RegExp(MARKER_SOURCE).exec(text)?.[0], readMarkerId(text)]).toEqual([writeMarker(fields), fields.id])
    }),
    runs(500),
  )
})

test('a damaged marker gives no id but digits that it holds, and never a path', () => {
  fc.assert(
    fc.property(mutated(marker.map(writeMarker), [...'#-Fg/ \n', '../', 'density-']), text => {
      const id = readMarkerId(text)
      expect(id === undefined || (/^[0-9a-f]{8,64}$/.test(id) && text.toLowerCase().includes(id))).toBe(true)
    }),
    runs(1000),
  )
})

const LOGS = [
  claudeCodeLog('ok', [['user', { content: 'Summary.' }, { isCompactSummary: true }]]),
  codexLog('ok', [{ type: 'compacted', payload: { message: 'Summary.', replacement_history: [{ type: 'message' }] } }]),
  dshLog('ok', [{ type: 'compaction/summary', data: { summary: 'Summary.', shadowedSeqs: [0, 3, 5] } }]),
  gptmeLog('ok', '```shell\ncheck\n```'),
  gptmeLog('ok', '<tool-use>\n<shell>\ncheck\n</shell>\n</tool-use>'),
  [anthropicRequest('ok')],
]

/** Whether any step was read. */
function expectReadOrRefused(bytes) {
  const transcript = unless(InputError, () => readTranscript(bytes, 'file'))
  for (const step of transcript?.steps ?? []) expect(step.message?.role ?? step.summary).toBeTypeOf('string')
  return transcript?.steps.length > 0
}

test('a transcript with any value in any field is read, or refused', () => {
  const odd = fc.oneof({ arbitrary: ODD_VALUES, weight: 2 }, fc.jsonValue({ maxDepth: 2 }))
  const read = new Map(LOGS.map(log => [log, 0]))
  fc.assert(
    fc.property(withValues(fc.constantFrom(...LOGS), odd), ({ source: log, value: records }) => {
      if (expectReadOrRefused(Buffer.from(jsonl(records)))) read.set(log, read.get(log) + 1)
    }),
    runs(3000),
  )
  for (const count of read.values()) expect(count).toBeGreaterThan(250)
})

test('a transcript with damaged bytes is read, or refused', () => {
  const files = LOGS.map(jsonl).flatMap(text => [Buffer.from(text), Buffer.from(`\ufeff${text}`, 'utf16le')])
  for (const bytes of files) expect(expectReadOrRefused(bytes)).toBe(true)
  const whole = files.map(bytes => bytes.toString('latin1'))
  let read = 0
  fc.assert(
    fc.property(mutated(fc.constantFrom(...whole), [...'"{}[],\n\r\0\x01\x80\xff']), text => {
      if (expectReadOrRefused(Buffer.from(text, 'latin1')) && !whole.includes(text)) read++
    }),
    runs(2000),
  )
  expect(read).toBeGreaterThan(500)
})
