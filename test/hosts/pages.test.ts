import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { percent } from '../../src/lab/table.js'
import { cli } from '../support/cli.js'
import { json, sessions } from '../support/past.js'
import { scratch } from '../support/scratch.js'

const textOf = html =>
  html.replace(/<style>.*<\/style>|<[^>]*>/gs, '').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))

test("a replay's page names its policy and prices, shows a loss as one, and says what to try", () => {
  const cwd = scratch({ ...sessions(() => 7), 'strategies.yml': 'extends: paper' })
  const flags = ['--prices', 'deepseek', '--set', 'mirror=no', '--store', 'postgres://me:hunter2@localhost/db']
  const { out } = cli(['replay', 'past', ...flags, '--html'], { cwd })
  expect(out).toMatch(/class="lead bad">The input bill would rise by \d/)
  expect(textOf(out)).toContain(
    `Policy: preset paper, ${cwd}/strategies.yml, mirror=false, prices="deepseek" (mode: balanced`,
  )
  expect(textOf(out)).toMatch(
    /a cached token costs 0.02 and any other 1.*What to try next.*cache misses.*Many steps starved/s,
  )
  expect(out).not.toMatch(/hunter2|To get this saving/)
})

test('the pages of compare and tune plot the figures of their reports', () => {
  const cwd = scratch(sessions(() => 7))
  const compared = json(['compare', 'density', 'recommended', 'past', '--prices', 'none', '--html', 'a.html'], { cwd })
  const tuned = json(['tune', 'past', '--prices', 'none', '--trials', '2', '--html', 'b.html'], { cwd })
  const pointsOf = name =>
    [...readFileSync(join(cwd, name), 'utf8').matchAll(/<g [^>]*><title>(.*?)<\/title>/g)].map(([, title]) => title)
  const { billSaved, starvedSteps, needySteps } = compared.b.total
  expect(pointsOf('a.html')).toHaveLength(14)
  expect(pointsOf('a.html').at(-1)).toBe(
    `B, all sessions: ${billSaved.toFixed(1)}%, ${percent(starvedSteps, needySteps).toFixed(1)}%`,
  )
  expect(pointsOf('b.html')).toHaveLength(tuned.trials.length + 2)
  expect(pointsOf('b.html').at(-1)).toContain(`winner: ${tuned.winner.searched.billSaved.toFixed(1)}%`)
})

test.each([[['compare', '--html', 'a.yml', 'density', 'paper']], [['tune', '--html', 'past', 'past']]])(
  '%j does not take an input for the name of the page',
  args => {
    expect(cli(args, { cwd: scratch(sessions(() => 0)) })).toMatchObject({
      status: 2,
      err: expect.stringContaining('would overwrite'),
    })
  },
)

test('only all is 100%', () => {
  expect([percent(9996, 10_000), percent(5, 5)]).toEqual([99.9, 100])
})
