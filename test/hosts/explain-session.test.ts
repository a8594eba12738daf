import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { json, transcript } from '../support/past.js'
import { scratch } from '../support/scratch.js'
import { answer, requestsOf, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const FREE = ['--prices', 'none']

test('a transcript is told step by step, and a starved step names what it missed and the prune that hid it', () => {
  const cwd = scratch({ 'past.json': transcript('a', 12, 7) })
  const { steps, total } = json(['explain', 'past.json', ...FREE], { cwd })
  expect(total).toEqual(json(['replay', 'past.json', ...FREE], { cwd }).total)
  expect(steps.filter(({ starved }) => starved.length > 0)).toHaveLength(total.starvedSteps)
  const [missed] = steps[7].starved
  expect(missed).toMatchObject({ phrase: expect.stringContaining('number 0 is waiting'), subject: 'bash `report 0`' })
  expect(steps[missed.hiddenAt - 1].happenings).toMatchObject([{ what: 'stub', subject: missed.subject, from: 1 }])
  expect(cli(['explain', 'past.json', ...FREE], { cwd }).out).toMatch(
    /^step 7: sent \d+ of \d+ tokens\n {2}pruned bash `report 0` of step 1 · \d+ → \d+ tokens · pruner: no longer in use; .*STARVED for "the ticket for a number 0.*which pruner hid at step 7/s,
  )
})

test('a list of messages without a call, or any input with --tool, is a tool result', () => {
  const chat = JSON.stringify([user('Hello.'), answer('Hello.')])
  expect(json(['explain'], { input: chat })).toHaveProperty('tries')
  expect(json(['explain', '--tool', 'curl'], { input: transcript('a', 3) })).toHaveProperty('tries')
})

test('a stored session is told by its id, and a name that is neither file nor session is refused', async () => {
  const guard = await testGuard({ storage: 'files' })
  await requestsOf(guard.session('mine'), [user('Go.'), ...step('bash', {}, serviceLog())])
  expect(cli(['explain', 'mine']).out).toMatch(
    /^mine\non: .*step 2: .*\n {2}rewrote bash · \d+ → \d+ tokens · log-stats: log, excerpt/s,
  )
  expect(cli(['explain', 'yours'])).toMatchObject({
    status: 2,
    err: expect.stringContaining('no file and no stored session'),
  })
})
