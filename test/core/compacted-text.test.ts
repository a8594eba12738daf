import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow } from '../support/scratch.js'
import { answer, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const WORD = 'marzipan'
const CHAT = { format: 'chat' }
const home = () => process.env.DENSITY_HOME
const holders = () => filesBelow(home()).filter(path => readFileSync(path, 'utf8').includes(WORD))

async function compact(hidden, settings = {}, id = 's') {
  const guard = await testGuard({ home: home(), settings })
  const guarded = await guard.session(id).compacted({ ...CHAT, hidden, summary: 'Work.' })
  await guard.close()
  return guarded
}

test.each([
  [{}, 1],
  [{ guard: 'off' }, 1],
  [{ mode: 'shadow' }, 1],
  [{ mode: 'shadow', guard: 'measure' }, 0],
  [{ mode: 'shadow', guard: 'off' }, 0],
  [{ write: false, guard: 'measure' }, 0],
])('under %j, a compaction that loses no premise leaves %i copy of what it hid', async (settings, copies) => {
  expect((await compact([user('Hello.'), answer(`It tastes of ${WORD}.`)], settings)).lost).toEqual([])
  expect(holders()).toHaveLength(copies)
})

test("a warning's marker opens that same copy, and forgetting the session takes it away", async () => {
  const { warning } = await compact([user('The port must be 5433.'), answer(`It tastes of ${WORD}.`)])
  expect(holders()).toEqual([expect.stringContaining(markerIn(warning).slice(-8))])
  await compact([user('Hello.'), answer(`More ${WORD}.`)])
  expect([holders().length, cli(['forget', '--session', 's']).status, holders()]).toEqual([2, 0, []])
})

test('a compaction does not bring back an erased result, or a page that was recalled of it', async () => {
  const log = serviceLog(120, { 60: `ERROR no ${WORD} left` })
  const guard = await testGuard({ home: home() })
  const marker = markerIn((await guard.session('s').compress({ tool: 'bash', text: log })).text)
  const page = (await guard.session('s').recall({ marker, query: WORD })).text
  await guard.close()
  expect([page.includes(WORD), cli(['forget', marker]).status]).toEqual([true, 0])
  await compact([user('The port must be 5433.'), ...step('bash', {}, log), ...step('density_recall', { marker }, page)])
  expect(holders()).toEqual([])
})

test('a result that a rule keeps out stays out when its call left with an earlier compaction', async () => {
  const settings = { rules: [{ tools: ['vault'], archive: false }] }
  const [call, result] = step('vault', {}, WORD)
  const guard = await testGuard({ home: home(), settings })
  await guard.session('s').prepare([user('Go.'), call, result], CHAT)
  await guard.close()
  await compact([result, answer('Seen.')], settings)
  expect(holders()).toEqual([])
})

test('what gptme hides from the screen is not archived with a compaction', async () => {
  const bridge = await startBridge()
  const asked = [user('Log in.'), answer('@elicit(c1): {}')]
  const hidden = { role: 'system', content: WORD, hide: true }
  await bridge.prepare(0, [...asked, { ...hidden, call_id: 'c1' }, hidden, answer('Done.'), user('Next.')])
  await bridge.prepare(0, [answer('[Conversation compacted via a summary] Logged in.'), user('Next.')])
  const stored = filesBelow(home()).map(path => readFileSync(path, 'utf8'))
  expect([stored.some(text => text.includes('Log in.')), holders()]).toEqual([true, []])
})
