import { expect, test } from 'vitest'
import { realGptme } from '../support/gptme-process.js'
import { COMMANDS, liveAndReplayed, WORKSPACE } from '../support/promised.js'
import { filesBelow } from '../support/scratch.js'

test('a replay promises what gptme gets, within two points', async () => {
  const script = COMMANDS.map(command => ['shell', command])
  const [guarded, plain] = [await realGptme({ files: WORKSPACE }), await realGptme({ files: WORKSPACE })]
  await guarded.run(['Run the reports.'], script)
  await plain.guard(['uninstall', 'gptme'])
  await plain.run(['Run the reports.'], script)
  const log = filesBelow(plain.home).find(path => path.endsWith('chat/conversation.jsonl'))
  const { live, replayed } = liveAndReplayed(guarded.requests, plain.requests, log)
  expect(live).toBeGreaterThan(10)
  expect(Math.abs(live - replayed)).toBeLessThan(2)
})
