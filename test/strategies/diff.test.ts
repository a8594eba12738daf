import { expect, test } from 'vitest'
import { bodyOf, compress } from '../support/guard.js'
import { unifiedDiff } from '../support/texts.js'

const DIFF = unifiedDiff()
const withoutContext = diff =>
  diff.replace(/(?:^ const .*\r?\n)+/gm, run => `[${run.split('\n').length - 1}]\n`).replace(/\n$/, '')

test.each([
  ['a git diff', DIFF],
  ['a plain diff', DIFF.replace(/^diff.*\nindex.*\n/, '')],
  [
    'a log with an indented message',
    `commit 1a2b3c4d5e6f\nDate: today\n\n    Fix the error\n\n    - in two ways\n\n${DIFF}\ncommit 9f8e7d6c5b4a\n\n    Second\n\n${DIFF}`,
  ],
  [
    'a rename and a binary file',
    `diff --git a/x b/y\nsimilarity index 100%\nrename from x\nrename to y\nBinary files a/p and b/p differ\n${DIFF}`,
  ],
  ['CRLF lines', DIFF.replaceAll('\n', '\r\n')],
  [
    'changes that look like headers',
    DIFF.replace('-  return old1', '--- a/old').replace('+  return fresh1', '+++ b/new'),
  ],
])('of %s only the context goes, and each gap says how much', async (_, diff) => {
  expect(bodyOf((await compress(diff)).text)).toBe(withoutContext(diff))
})

test('"No newline" keeps the line that it speaks of', async () => {
  const { text } = await compress(`${DIFF}\\ No newline at end of file\n`)
  expect(text.split('\n').slice(-3)).toEqual([
    '[2]',
    ' const unchanged5_5 = compute(2, options)',
    '\\ No newline at end of file',
  ])
})

test('a coloured diff loses its colours, but a change to an escape code does not', async () => {
  const coloured = DIFF.replace(/^[-+@].*/gm, '\x1b[36m$&\x1b[m')
  expect(bodyOf((await compress(coloured)).text)).toBe(withoutContext(DIFF))
  expect((await compress(DIFF.replace('fresh2', '"\x1b[1m"'))).text).toContain('"\x1b[1m"')
})

test('the exit status of diff survives', async () => {
  expect((await compress(`${DIFF}[exit code: 1]`)).text).toMatch(/\[3\]\n\[exit code: 1\]$/)
})

test('the context option keeps lines beside each change', async () => {
  const { text } = await compress(DIFF, { strategies: { diff: { options: { context: 1 } } } })
  expect(text).toContain('[2]\n const unchanged0_2 = compute(2, options)\n-  return old0')
})

test.each([
  ['cut short', DIFF.slice(0, DIFF.lastIndexOf('+  return'))],
  ['whose hunks do not add up', DIFF.replace('@@ -21,7', '@@ -21,9')],
])('in a diff %s, the broken hunk stays whole', async (name, original) => {
  const { text } = await compress(original)
  const broken = original.split(/^(?=@@)/m).at(name === 'cut short' ? -1 : 2)
  expect([text.includes(broken.trimEnd()), text.includes('unchanged0_1')]).toEqual([true, false])
})

test('a diff quoted in a document passes through unchanged', async () => {
  const text = `# Notes\n\nApply this:\n\n\`\`\`diff\n${DIFF}\`\`\`\n`
  expect((await compress(text)).text).toBe(text)
})
