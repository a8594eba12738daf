import { execFile } from 'node:child_process'
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { FileArchive } from '../../src/sinks/archive/file-archive.js'
import { MemoryArchive } from '../../src/sinks/archive/memory-archive.js'
import { FileStore } from '../../src/stores/file-store.js'
import { MemoryStore } from '../../src/stores/memory-store.js'
import { ROOT } from '../support/cli.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { archiveContract, eventStoreContract, failure } from '../support/store-contract.js'
import { times } from '../support/texts.js'

describe('the memory store', () => {
  eventStoreContract(() => {
    const store = new MemoryStore()
    return () => store
  })
})

describe('the file store', () => {
  eventStoreContract(() => {
    const folder = scratch()
    return () => new FileStore(folder)
  })

  test.each([1, 30])('a last line that lacks its final %i bytes never counts, and the log goes on', async missing => {
    const folder = scratch()
    const store = new FileStore(folder)
    await store.append('s', await store.append('s', 0, [failure('a')]), [failure('torn')])
    const path = join(folder, 's.jsonl')
    writeFileSync(path, readFileSync(path).subarray(0, -missing))
    expect(await new FileStore(folder).append('s', 1, [failure('b')])).toBe(2)
    expect(await new FileStore(folder).read('s', 0)).toEqual({
      events: [failure('a'), failure('b')],
      version: 2,
      damaged: 1,
    })
  })

  test('an event that does not fit its schema is damage, one of a later release is none, and both are kept', async () => {
    const folder = scratch()
    const events = [
      { v: 1, at: 1, type: 'recalled', tokens: 'many' },
      { ...failure('newer'), v: 2 },
      { v: 1, at: 1, type: 'dreamt' },
      null,
      failure('ok'),
    ]
    appendFileSync(join(folder, 's.jsonl'), `${JSON.stringify({ session: 's', version: 1, nonce: 'n', events })}\n`)
    expect(await new FileStore(folder).read('s', 0)).toEqual({ events: [failure('ok')], version: 1, damaged: 2 })
    expect(await new FileStore(folder).records('s')).toEqual(events)
  })

  test('processes that race on one session lose no acknowledged event and repeat none', async () => {
    const folder = scratch()
    const script = `
      const { FileStore } = await import(${JSON.stringify(pathToFileURL(`${ROOT}dist/lib/stores/file-store.js`))})
      const store = new FileStore(process.argv[1])
      for (let done = 0, version = 0; done < 300; ) {
        version = (await store.read('s', version)).version
        const event = { v: 1, at: 1, type: 'failed', part: 'test', message: process.argv[2] + done }
        if ((await store.append('s', version, [event])) !== 'conflict') done++
      }`
    const run = name => promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, folder, name])
    await Promise.all([run('a'), run('b'), run('c')])
    const messages = (await new FileStore(folder).read('s', 0)).events.map(event => event.message)
    for (const name of 'abc') expect(messages.filter(text => text[0] === name)).toEqual(times(300, i => name + i))
  })
})

describe('the memory archive', () => archiveContract(() => new MemoryArchive()))

describe('the file archive', () => {
  archiveContract(() => new FileArchive(scratch()))

  test('damage shows on reading, and is mended when the text comes again', async () => {
    const folder = scratch()
    const archive = new FileArchive(folder)
    const id = await archive.put('original')
    writeFileSync(filesBelow(folder)[0], 'origina')
    expect(await archive.get(id)).toEqual({ status: 'damaged' })
    expect(await archive.put('original')).toBe(id)
    expect(await archive.get(id)).toEqual({ status: 'found', text: 'original' })
  })

  test('files and folders are for their owner only', async () => {
    const folder = join(scratch(), 'archive')
    await new FileArchive(folder).put('secret')
    expect([folder, ...filesBelow(folder)].map(path => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
  })
})
