import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { sessionsRooted } from '../../src/core/request/donor.js'
import { stampsOf } from '../../src/core/session/engine.js'
import { times } from './texts.js'

export const failure = message => ({ v: 1, at: 1, type: 'failed', part: 'test', message })

/** `open` returns a function that connects to one fresh store, as often as it is called. */
export function eventStoreContract(open) {
  test('an unknown session is empty and at version 0', async () => {
    expect(await (await open())().read('nobody', 0)).toEqual({ events: [], version: 0, damaged: 0 })
  })

  test('events come back whole and in order, also from a later version on', async () => {
    const connect = await open()
    const store = connect()
    const odd = failure('行\n"two" \0 \u2028 😀')
    const first = await store.append('s', 0, [failure('a'), odd])
    const second = await store.append('s', first, [failure('c')])
    expect(await connect().read('s', 0)).toEqual({
      events: [failure('a'), odd, failure('c')],
      version: second,
      damaged: 0,
    })
    expect((await store.read('s', first)).events).toEqual([failure('c')])
    expect((await store.read('s', second)).events).toEqual([])
  })

  test('an append that expects another version stores nothing', async () => {
    const store = (await open())()
    const version = await store.append('s', 0, [failure('a')])
    expect(await store.append('s', 0, [failure('stale')])).toBe('conflict')
    expect(await store.append('s', version + 5, [failure('ahead')])).toBe('conflict')
    expect((await store.read('s', 0)).events).toEqual([failure('a')])
  })

  test("a session's stamp changes with its log, also when that is removed and begun again", async () => {
    const connect = await open()
    const [store, reader] = [connect(), connect()]
    const stampOf = async session => (await stampsOf(reader, session)).get(session)
    await store.append(' odd  Id', 0, [failure('a')])
    const version = await store.append('s', 0, [failure('a')])
    const [other, first] = [await stampOf(' odd  Id'), await stampOf('s')]
    await store.append('s', version, [failure('b')])
    const second = await stampOf('s')
    expect([second === first, await stampOf('nobody')]).toEqual([false, undefined])
    expect(Object.fromEntries(await stampsOf(reader))).toEqual({ s: second, ' odd  Id': other })
    if (!store.remove) return
    await store.remove('s')
    expect([...(await stampsOf(reader)).keys()]).toEqual([' odd  Id'])
    await store.append('s', await store.append('s', 0, [failure('anew')]), [failure('b')])
    expect([first, second, undefined]).not.toContain(await stampOf('s'))
  })

  test('of rivals for one version exactly one wins', async () => {
    const connect = await open()
    const outcomes = await Promise.all(times(8, i => connect().append('s', 0, [failure(`rival ${i}`)])))
    const winners = [...outcomes.keys()].filter(i => outcomes[i] !== 'conflict')
    expect(winners).toHaveLength(1)
    expect((await connect().read('s', 0)).events).toEqual([failure(`rival ${winners[0]}`)])
  })

  test('the sessions that have a root are found, until they are removed', async () => {
    const connect = await open()
    const store = connect()
    const rooted = root => ({ v: 1, at: 1, type: 'history-rooted', root })
    await store.append('a', 0, [rooted('aaaaaaaaaaaa'), rooted('bbbbbbbbbbbb')])
    await store.append('../会话', 0, [rooted('aaaaaaaaaaaa')])
    const having = async root => (await sessionsRooted(connect(), root)).sort()
    expect([await having('aaaaaaaaaaaa'), await having('bbbbbbbbbbbb'), await having('cccccccccccc')]).toEqual([
      ['../会话', 'a'],
      ['a'],
      [],
    ])
    await store.remove?.('a')
    expect(await having('bbbbbbbbbbbb')).toEqual(store.remove ? [] : ['a'])
  })

  test('sessions stay apart whatever their ids', async () => {
    const store = (await open())()
    const ids = [
      'a',
      'A',
      '../a',
      'a/b',
      'a_b',
      'CON',
      '会话',
      '对话',
      'x'.repeat(400),
      "'; --",
      'a\0',
      '"a"',
      '\ud800',
    ]
    for (const id of ids) await store.append(id, 0, [failure(id)])
    for (const id of ids) expect((await store.read(id, 0)).events).toEqual([failure(id)])
    expect((await store.sessions()).sort()).toEqual([...ids].sort())
  })
}

/** Two texts whose SHA-256 digests share their first eight hex digits. */
export const COLLIDING = ['text 859', 'text 4460']

export function archiveContract(open) {
  test('a text comes back exactly, under one id however often it is put', async () => {
    const archive = await open()
    const text = '\ufeffline\r\n中文 😀\n\n'
    const id = await archive.put(text)
    expect(id).toMatch(/^[0-9a-f]{8}$/)
    expect(await archive.put(text)).toBe(id)
    expect(await archive.get(id)).toEqual({ status: 'found', text })
  })

  test('an id grows on a collision, and both texts stay', async () => {
    const archive = await open()
    const ids = [await archive.put(COLLIDING[0]), await archive.put(COLLIDING[1])]
    expect(ids[1]).toMatch(new RegExp(`^${ids[0]}[0-9a-f]+$`))
    expect([(await archive.get(ids[0])).text, (await archive.get(ids[1])).text]).toEqual(COLLIDING)
  })

  test('a text keeps a longer id that it is given, and may hold NUL', async () => {
    const archive = await open()
    const id = createHash('sha256').update('a\0b').digest('hex').slice(0, 12)
    expect(await archive.put('a\0b', id)).toBe(id)
    expect(await archive.get(id)).toEqual({ status: 'found', text: 'a\0b' })
  })

  test('an unknown id is missing', async () => {
    const archive = await open()
    expect(await archive.get('00000000')).toEqual({ status: 'missing' })
    expect(await archive.get('../../x')).toEqual({ status: 'missing' })
  })
}
