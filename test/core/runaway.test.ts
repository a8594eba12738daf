// Each input is so large that work by its square would outlast the runner's patience many times over.
import { expect, test } from 'vitest'
import { peel } from '../../src/core/content/envelope.js'
import { describeCall } from '../../src/core/content/tool-call.js'
import { essenceOf } from '../../src/core/content/words/terms.js'
import { checkPlan } from '../../src/core/gate/history.js'
import { linksAmong } from '../../src/core/premises/corrections.js'
import { sentencesOf } from '../../src/core/premises/sentences.js'
import { decompress, storedFrame } from '../../src/formats/dsh/zstd.js'
import { gptmeReader } from '../../src/formats/gptme/messages.js'
import { textArguments } from '../../src/formats/gptme/text-tools.js'
import { readTranscript } from '../../src/formats/transcripts/read.js'
import { expand, InputError } from '../../src/index.js'
import { phrasesIn } from '../../src/strategies/anchors/phrases.js'
import { compress, markerIn } from '../support/guard.js'
import { answer, chores, coldRequest, isStub, results, step, testSession, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'
import { codexLog, jsonl } from '../support/transcripts.js'

const long = (fragment, chars = 500_000) => fragment.repeat(Math.ceil(chars / fragment.length))
const read = text => readTranscript(Buffer.from(text), 'file')
const table = text => `[density #density-12345678 · original 1B]\n[json-table/1: CSV]\n${text}`
const said = sentences => ({ voice: 'user', hidden: true, text: sentences.join('\n'), sentences })

test.each([
  ['digits', long('1')],
  ['colons', long(':')],
  ['spaces that are drawn over', `${long(' ')}x\rdone`],
])('a log keeps its error beside a huge line of %s', async (_, line) => {
  const { text, decision } = await compress(`${serviceLog(120, { 60: 'ERROR disk full' })}\n${line}\n${serviceLog()}`)
  expect(decision.strategy).toBe('log-stats')
  expect(text).toContain('ERROR disk full')
})

test.each([
  ["Here's the content of a", ' with line numbers'],
  ['The file a', " has been edited. Here's the result of running `cat -n`"],
])('a header that never ends is no wrapping: %s', (start, fragment) => {
  expect(peel(start + long(fragment, 4_000_000)).head).toBe('')
})

test('a result that is one huge word is pruned, and its stub lists no piece of it as a name', async () => {
  const history = [user('Go.'), ...step('bash', { command: 'dump' }, `${long('ab')}_9`), ...chores(8), answer('Done.')]
  const [first] = results(await coldRequest(history))
  expect(isStub(first)).toBe(true)
  expect(first).not.toContain('ab_9')
})

test('a range of lines that is padded without end is refused', async () => {
  const session = await testSession()
  const marker = markerIn((await session.compress({ text: serviceLog() })).text)
  expect((await session.recall({ marker, lines: `1${long(' ')}x` })).text).toContain('must be a line or a range')
})

test.each([')', '"', '`', '<bash-input>'])('a sentence is found before a huge run of %s', fragment => {
  const text = `The port must be 5433.\n${long(fragment, fragment.length * 300_000)}`
  expect(sentencesOf(text)[0]).toBe('The port must be 5433.')
})

test('a numeral is read after a huge run of digits', () => {
  expect(essenceOf(`${long('1')} x 3万`).slice(-7)).toBe('1x30000')
})

test('among thousands of corrections the last one stands', () => {
  const line = id => ({ id, message: id, voice: 'user', weight: 1, text: `The gateway port is now ${id}.` })
  const lines = times(6000, line)
  const { needs } = linksAmong(lines)
  expect(lines.filter(({ id }) => !needs.get(id)?.some(other => other > id))).toEqual([lines.at(-1)])
})

test('among very many anchors, the one that the user returns to gains weight', () => {
  const passages = [said(times(150_000, i => `Set key_${i}_on.`)), said(['Mind KEY_77_ON.'])]
  const gaining = phrasesIn({ passages }, [[/key_\w+/g, 0]]).filter(({ weight }) => weight > 0)
  expect(gaining.map(({ text }) => text)).toEqual(['Set key_77_on.'])
})

test('a plan that removes very many calls is checked to its last edit', () => {
  const entry = (role, call) => ({ item: { role, text: '' }, status: 'shown', pointers: [], call })
  const entries = times(200_001, i => (i % 2 ? entry('tool', { index: i - 1 }) : entry('assistant')))
  const plan = times(100_000, i => ({ form: 'removal', from: 2 * i, to: i < 99_999 ? 2 * i + 2 : 2 * i + 1 }))
  expect([...checkPlan(plan, entries).dropped]).toMatchObject([
    [plan.at(-1), { message: 'it parts a call from its result' }],
  ])
})

test.each([
  ['blocks', `<tool-use><shell>ls</shell></tool-use>${long('<tool-use>', 3_000_000)}`],
  ['tags', `<tool-use>${long('<a>', 1_500_000)}<shell>ls</shell></tool-use>`],
  ['attributes', `<tool-use><shell>ls</shell>${long('<a ', 1_500_000)}</tool-use>`],
  ['fences', `${long('````a\n', 2_000_000)}\`\`\`shell\nls\n\`\`\``],
])('a gptme call is found among very many %s that are never closed', (_, content) => {
  expect(gptmeReader()({ role: 'assistant', content }).calls).toMatchObject([{ args: '{"command":"ls"}' }])
})

test("a text call's arguments are read past a huge run of empty lines", () => {
  expect(textArguments('density_recall', `${long('\n')}!\nlines: 3-4`).lines).toBe('3-4')
})

test('a message that a log spreads over very many lines is put together', () => {
  const line = i => ({ type: 'response_item', payload: { type: 'function_call', call_id: `c${i}`, arguments: '{}' } })
  expect(read(jsonl(times(200_000, line))).steps[0].message.tool_calls).toHaveLength(200_000)
})

test('a compaction may keep more messages than a call can have arguments', () => {
  const payload = { replacement_history: times(200_000, () => ({ type: 'message' })) }
  expect(read(jsonl(codexLog('ok', [{ type: 'compacted', payload }]))).steps.at(-1).history).toHaveLength(200_000)
})

test('a transcript that is nested deeper than the stack is refused', () => {
  const action = long('[', 50_000) + long(']', 50_000)
  const line = `{"type":"response_item","payload":{"type":"local_shell_call","action":${action}}}`
  expect(() => read(jsonl(codexLog('ok')) + line)).toThrow(InputError)
})

test('an argument that cannot be made text is passed over', () => {
  expect(describeCall('bash', '{"command":["ls",{"toString":1}]}').command).toBe('ls ')
})

test.each([
  ['a column nested without end', `table of 1 rows\n${long('a.')}a\n1`, 'nesting deeper'],
  ['shared members', `table of 250000 rows\nevery row also has: {"s":"${long('x')}"}\na${long('\n1')}`, 'more than'],
  ['a column name', `table of 250000 rows\n${long('a')}${long('\n1')}`, 'more than'],
  ['a prefix', `table of 250000 rows\n… in a stands for ${long('x')}\na${long('\n…')}`, 'more than'],
])('a table that stands for more than any result could hold is refused: %s', (_, text, reason) => {
  expect(() => expand(table(text))).toThrow(reason)
})

test('the guard finds the rule among many distinct sentences, each with a name', async () => {
  const filler = times(40_000, n => `Yesterday I had a look at part_${n}.`).join(' ')
  const hidden = [user(filler), answer('Yes.'), user('The database port must always be 5433.')]
  const { lost } = await (await testSession({ deadlineMs: 600_000 })).compacted({
    format: 'chat',
    hidden,
    summary: 'Work went on.',
  })
  expect(lost[0].text).toContain('5433')
})

test('a code block holds no sentences, with either line ending', () => {
  const text = 'Run this.\n```sh\nnever stop\n```\nThen rest.'
  expect([text, text.replaceAll('\n', '\r\n')].map(sentencesOf)).toEqual(times(2, () => ['Run this.', 'Then rest.']))
})

test('a zstd frame that claims gigabytes ends the log there, and one that unpacks to them is refused', () => {
  const greedy = storedFrame('lost')
  greedy.writeUInt32LE(0x7fff0000, 5)
  expect(decompress(Buffer.concat([storedFrame('kept'), ...times(200, () => greedy)]))).toEqual({
    content: Buffer.from('kept'),
    torn: true,
  })
  const repeated = Buffer.from([0x02, 0x00, 0x10, 0x61])
  const bomb = Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]), ...times(4000, () => repeated)])
  expect(() => decompress(bomb)).toThrow('400 MiB')
})
