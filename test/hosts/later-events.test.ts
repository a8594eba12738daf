import { readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { results, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const LATER = {
  'an unknown type': log => log.replace('"result-rewritten"', '"parts-rewritten"'),
  'a later version': log => log.replaceAll('"v":1', '"v":2'),
}
const DAMAGED = {
  'a wrong field': log => log.replace(/"tokens":\d+/, '"tokens":"many"'),
  'a line that is not JSON': log => log.replace('"events":[', '"events":'),
}
const archived = () => filesBelow(join(process.env.DENSITY_HOME, 'archive')).filter(path => path.endsWith('.txt'))

/** A live session with one rewrite, whose texts are 40 days old and whose log was then changed. Returns the marker. */
async function sessionWith(change, id = 's') {
  const guard = await testGuard({ home: process.env.DENSITY_HOME })
  const { text } = await guard.session(id).compress({ text: serviceLog() })
  await guard.close()
  const [log, then] = [filesBelow(join(process.env.DENSITY_HOME, 'events'))[0], new Date(Date.now() - 40 * 86_400_000)]
  writeFileSync(log, change(readFileSync(log, 'utf8')))
  for (const path of archived()) utimesSync(path, then, then)
  return markerIn(text)
}

test.each(Object.entries({ ...LATER, ...DAMAGED }))(
  'gc keeps a live session whose event has %s, with its texts, and takes both once the session is old',
  async (_, change) => {
    const marker = await sessionWith(change)
    expect(cli(['gc']).out).toContain('Removed 0 session(s), 0 text(s)')
    expect(cli(['recall', marker, '--all']).out).toBe(serviceLog())
    expect(cli(['gc', '--live', '0', '--max-age', '0']).out).toContain('Removed 1 session(s), 2 text(s)')
  },
)

test.each(Object.entries(LATER))('export and import carry an event with %s, and its texts', async (_, change) => {
  const marker = await sessionWith(change)
  const [exported, env] = [cli(['export']), { DENSITY_HOME: scratch() }]
  const imports = [1, 2].map(() => cli(['import'], { input: exported.out, env }).status)
  expect([exported.status, ...imports]).toEqual([0, 0, 0])
  expect(cli(['export'], { env }).out).toBe(exported.out)
  expect(cli(['recall', marker, '--all'], { env }).out).toBe(serviceLog())
})

test('a session goes on over an event of a later release with no failure, and doctor names it', async () => {
  await sessionWith(LATER['an unknown type'])
  const [guard, failures] = [await testGuard({ home: process.env.DENSITY_HOME }), []]
  guard.on('failure', failure => failures.push(failure))
  const { decision } = await guard.session('s').compress({ text: serviceLog(121) })
  expect([decision.type, failures]).toEqual(['result-rewritten', []])
  expect(cli(['doctor']).out).toMatch(/^note +storage: events of a later release .*: s$/m)
})

test.each([
  ['its session', () => ['--session', 's']],
  ['its marker', marker => [marker]],
])('forget of %s erases all that an event of a later release cites', async (_, argsFor) => {
  const marker = await sessionWith(LATER['an unknown type'])
  expect(archived()).toHaveLength(2)
  cli(['forget', ...argsFor(marker)])
  expect(archived()).toEqual([])
})

test('forget of one text in a torn commit leaves the other texts of that commit', async () => {
  const guard = await testGuard({ home: process.env.DENSITY_HOME })
  const logs = ['disk', 'queue'].map(part => serviceLog(120, { 60: `ERROR the ${part} is full` }))
  const history = [user('Go.'), ...logs.flatMap(log => step('bash', {}, log))]
  const [first, second] = results((await guard.session('s').prepare(history, { format: 'chat' })).messages).map(
    markerIn,
  )
  await guard.close()
  const log = join(process.env.DENSITY_HOME, 'events/s.jsonl')
  writeFileSync(log, `${readFileSync(log, 'utf8').slice(0, -30)}\n`)
  expect(cli(['forget', first]).out).toContain('Erased 2 text(s)')
  expect(cli(['recall', second, '--all']).out).toBe(logs[1])
})

test('gc keeps the texts of a session whose name is no file name, though each of its lines is damaged', async () => {
  await sessionWith(DAMAGED['a line that is not JSON'], 'a/b c')
  expect(cli(['gc']).out).toContain('Removed 0 session(s), 0 text(s)')
})
