import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { answer, read, shell, step, user } from '../support/sessions.js'
import { inGptmeShape, NOTES, PORT_RULE } from '../support/story.js'
import { serviceLog } from '../support/texts.js'

const SECRET = 'hunter2-swordfish'
const CHAT = { format: 'chat' }
const LOG = step('bash', {}, serviceLog(120, { 60: `ERROR login failed with ${SECRET}` }))
const home = () => process.env.DENSITY_HOME
const holders = () => filesBelow(home()).filter(path => readFileSync(path, 'utf8').includes(SECRET))
const finished = work => [user(PORT_RULE), ...work, ...shell('a'), answer('Done.'), user('Next.')]

function forget() {
  expect(holders()).not.toEqual([])
  expect([cli(['forget', '--pattern', SECRET]).status, holders()]).toEqual([0, []])
}

/** Has the history written wherever a text can be: behind a card, behind a warning, and in the mirror. */
async function sendAndCompact(history, id, settings = {}) {
  const guard = await testGuard({ home: home(), settings: { surface: true, mirror: true, ...settings } })
  await guard.session(id).prepare(history, CHAT)
  const { warning } = await guard.session(id).compacted({ ...CHAT, hidden: history, summary: 'Work.' })
  expect(warning).toContain('#density-')
  await guard.close()
}

test.each([
  ['a result, in its own session', LOG, 's'],
  ['a result, in a session that meets it anew', LOG, 'other'],
  ['a call that stood behind a card', step('bash', { command: `login ${SECRET}` }, 'ok'), 's'],
])('what was erased is in no card, warning or mirror again: %s', async (_, work, id) => {
  await sendAndCompact(finished(work), 's')
  forget()
  await sendAndCompact(
    [user('Once more.'), ...finished(work).map(message => (message.content === 'Done.' ? answer('Over.') : message))],
    id,
  )
  expect(holders()).toEqual([])
})

test('what a rule keeps out is in no card, warning or mirror', async () => {
  await sendAndCompact(finished(LOG), 's', { rules: [{ tools: ['bash'], archive: false }] })
  expect(holders()).toEqual([])
})

test('the proxy does not note an erased document again when it watches for a compaction', async () => {
  const upstream = await scriptedServer(() => CHAT_REPLY)
  const proxy = await startProxy(upstream.url, { cwd: scratch({ 'strategies.yml': 'surface: true' }) })
  const [call, notes] = read('notes.md', `${NOTES}\nThe key is ${SECRET}.`)
  await proxy.chat(finished([call, notes]), { session: 's' })
  forget()
  await proxy.chat([user(PORT_RULE)], { session: 's' })
  const otherCall = JSON.parse(JSON.stringify(call).replace('notes.md', './notes.md'))
  await proxy.chat([user(PORT_RULE), otherCall, notes], { session: 's' })
  expect([upstream.received.at(-1).raw.includes(SECRET), holders()]).toEqual([true, []])
})

test('/density mirror leaves out what was erased since the last request', async () => {
  const bridge = await startBridge()
  await bridge.prepare(0, inGptmeShape([user('Go.'), ...LOG]))
  forget()
  expect((await bridge.send('command', { name: 'density', line: 'mirror' })).ok.ok).toBe(true)
  expect(holders()).toEqual([])
})
