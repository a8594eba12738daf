import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openStorage } from '../../src/storage.js'
import { MIB, quotaOf } from '../../src/upkeep/collect.js'
import { collect, sweep } from '../../src/upkeep/sweep.js'
import { cli } from './cli.js'
import { markerIn, testGuard } from './guard.js'
import { filesBelow } from './scratch.js'
import { failure } from './store-contract.js'
import { serviceLog } from './texts.js'

export const DAY = 86_400_000
export const home = () => process.env.DENSITY_HOME
export const setPolicy = lines => writeFileSync(join(home(), 'strategies.yml'), lines)

/** The records of the sweeps that hosts have started. */
export const sweeps = () =>
  (existsSync(join(home(), 'sweeps')) ? filesBelow(join(home(), 'sweeps')) : [])
    .filter(path => path.endsWith('.json'))
    .map(path => JSON.parse(readFileSync(path, 'utf8')))

export const sweepsEnded = count =>
  vi.waitFor(() => expect(sweeps().filter(({ endedAt }) => endedAt)).toHaveLength(count), 60_000)

/** Sessions by name, each with the days since it was used, the lines of its one result, and its parent. */
export async function pastSessions({ store, backdate }, sessions) {
  const [markers, settings] = [{}, { store }]
  for (const [id, [days, lines, parent]] of Object.entries(sessions)) {
    const now = Date.now() - days * DAY
    const guard = await testGuard({ home: home(), settings, services: { clock: { now: () => now } } })
    markers[id] = markerIn((await guard.session(id, parent && { parent }).compress({ text: serviceLog(lines) })).text)
    await guard.close()
  }
  await backdate(new Date(Date.now() - 100 * DAY))
  const storage = await openStorage({ store, archiveDir: join(home(), 'archive') }, home())
  onTestFinished(storage.release)
  const held = async () => {
    const ids = (await storage.archive.list()).map(({ id }) => `#density-${id}`)
    return Object.keys(markers).filter(id => ids.includes(markers[id]))
  }
  const append = async (id, event) => storage.store.append(id, (await storage.store.read(id, 0)).version, [event])
  return { markers, storage, held, append, wake: id => append(id, { ...failure('awake'), at: Date.now() }) }
}

const within = bounds => quotaOf({ liveHours: 24, ...bounds }, Date.now())

/** `place` gives the value of `store`, and `backdate`, which sets when all texts were last put. */
export function boundsContract(place) {
  const past = async sessions => {
    const where = await place()
    return { ...where, ...(await pastSessions(where, sessions)) }
  }

  test('a bound in the policy file takes effect after one compress, and a recall says what happened', async () => {
    const { store, markers, held } = await past({ old: [40, 100], young: [3, 101], resumed: [50, 102] })
    setPolicy(`store: ${store}\nmaxArchiveDays: 30`)
    expect(cli(['compress', '--session', 'resumed'], { input: 'ok' }).status).toBe(0)
    await sweepsEnded(1)
    expect(await held()).toEqual(['young', 'resumed'])

    const dropped = /was dropped .*maxArchiveDays/
    expect(cli(['recall', markers.old]).err).toMatch(dropped)
    const guard = await testGuard({ home: home(), settings: { store } })
    const recalled = async id => (await guard.session(id).recall({ marker: markers.old })).text
    expect(await recalled('old')).toMatch(dropped)
    expect(await recalled('young')).not.toMatch(dropped)
    expect(cli(['export']).status).toBe(0)
    expect(cli(['doctor']).out).not.toContain('missing')

    await guard.session('old').compress({ text: serviceLog(100) })
    expect(cli(['recall', markers.old, '--all']).out).toBe(serviceLog(100))
  })

  test('the size is met by the sessions that rested longest, and by no more than it takes', async () => {
    const { storage, held } = await past({ second: [7, 300], first: [8, 301], third: [6, 302] })
    const size = (await storage.archive.list()).reduce((sum, { bytes }) => sum + bytes, 0) / MIB
    await sweep(storage, within({ maxArchiveMb: size }))
    expect(await held()).toEqual(['second', 'first', 'third'])
    await sweep(storage, within({ maxArchiveMb: size * 0.8 }))
    expect([await held(), (await storage.store.sessions()).length]).toEqual([['second', 'third'], 3])
  })

  test('no bound drops what a live session cites, shares, or may recall from a relative', async () => {
    const { storage, held, wake, append, markers } = await past({
      grandparent: [90, 100],
      parent: [90, 101, 'grandparent'],
      live: [90, 102, 'parent'],
      subagent: [90, 103, 'live'],
      twin: [90, 102],
      cited: [90, 104],
      linked: [90, 105],
      stranger: [90, 106],
    })
    await wake('live')
    const text = markers.cited.slice('#density-'.length)
    await append('later', { v: 1, at: Date.now(), type: 'not-invented-yet', text, kin: ['linked'] })
    await sweep(storage, within({ maxArchiveMb: 1e-6, maxArchiveDays: 1e-6 }))
    expect(await held()).toEqual(['grandparent', 'parent', 'live', 'subagent', 'twin', 'cited', 'linked'])
  })

  test.each([
    ['once the texts are listed', 'list'],
    ['just before a text is dropped', 'drop'],
  ])('a session that wakes %s keeps its texts, and so does its parent', async (_, step) => {
    const { storage, held, wake } = await past({ parent: [90, 100], woken: [90, 101, 'parent'], asleep: [90, 102] })
    const own = storage.archive[step].bind(storage.archive)
    vi.spyOn(storage.archive, step).mockImplementationOnce(text => wake('woken').then(() => own(text)))
    await sweep(storage, within({ maxArchiveDays: 30 }))
    expect([await held(), (await storage.archive.list()).length]).toEqual([['parent', 'woken'], 4])
  })

  test('a text that is put again during a sweep stays, though no event cites it yet', async () => {
    const { storage, held } = await past({ again: [90, 100], other: [90, 101] })
    const drop = storage.archive.drop.bind(storage.archive)
    vi.spyOn(storage.archive, 'drop').mockImplementationOnce(text =>
      storage.archive.put(serviceLog(100)).then(() => drop(text)),
    )
    await sweep(storage, within({ maxArchiveDays: 30 }))
    expect(await held()).toEqual(['again'])
  })

  test('gc spares the log of a session that wakes while it works', async () => {
    const { storage, held, wake } = await past({ first: [90, 100], woken: [80, 101] })
    const remove = storage.store.remove.bind(storage.store)
    vi.spyOn(storage.store, 'remove').mockImplementationOnce(id => wake('woken').then(() => remove(id)))
    const { sessions, texts } = await collect(storage, within({ maxArchiveDays: 30 }), () => undefined)
    expect([sessions, texts.length, await held()]).toEqual([['first'], 2, ['woken']])
    expect(await storage.store.sessions()).toEqual(['woken'])
  })
}
