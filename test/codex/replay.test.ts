import { countTokens } from 'gpt-tokenizer'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { codex } from '../support/codex.js'
import { script, shell } from '../support/responses-model.js'
import { linesOf, records, serviceLog, sourceCode, times } from '../support/texts.js'

const ROUNDS = 6
const FILES = Object.fromEntries(
  times(ROUNDS, round => [
    [`run-${round}.log`, serviceLog(150 + 20 * round, { [30 + round]: `ERROR worker ${round} lost its lease` })],
    [`parts-${round}.txt`, JSON.stringify(records(25 + round), null, 2)],
    [`checks-${round}.js`, sourceCode(10).replaceAll('check', `check${round}x`)],
    [`sums-${round}.txt`, linesOf(150, i => `Batch ${round * 1000 + i} came to ${(i * 7919) % 1013} crates in all.`)],
  ]).flat(),
)
const STEPS = times(ROUNDS, round => [
  shell(`cat checks-${round}.js`),
  script(`const cmds = ['sort run-${round}.log', 'xargs -0 printf %s < parts-${round}.txt']
    for (const result of await Promise.all(cmds.map(cmd => tools.exec_command({ cmd })))) text(result)`),
  script(`text((await tools.exec_command({ cmd: 'sort sums-${round}.txt' })).output)`),
]).flat()

/** All that the model reads of each request, tools included. */
function tokensSent(requests) {
  const textOf = ({ tools, input, content, output }) =>
    tools ? JSON.stringify(tools) : (input ?? (content ?? output).map(({ text }) => text).join('\n'))
  const counts = new Map()
  return requests
    .flatMap(({ body }) => body.input.map(textOf))
    .reduce((sum, text) => sum + counts.set(text, counts.get(text) ?? countTokens(text)).get(text), 0)
}

test('replay of a session without us promises what the same session saves with us, within two points', async () => {
  const [withUs, without] = [await codex(FILES), await codex(FILES)]
  const live = await withUs.run(['Check each round.'], STEPS)
  const plain = await without.run(['Check each round.'], STEPS, { ours: null })
  expect(live.said).toMatch(/rewrites [1-9]\d*, prunes [1-9]/)
  const saved = 100 * (1 - tokensSent(live.requests) / tokensSent(plain.requests))

  const report = JSON.parse(cli(['replay', ...without.transcripts(), '--json']).out)
  const [{ tokens, skippedLines }] = report.sessions
  expect([report.total.requests, skippedLines]).toEqual([plain.requests.length, 0])
  expect(saved).toBeGreaterThan(25)
  expect(Math.abs(100 * (1 - tokens.after / tokens.before) - saved)).toBeLessThan(2)
  expect(Math.abs(Number(/\(([\d.]+)%/.exec(live.said)[1]) - saved)).toBeLessThan(2)
})
