import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../core/base/errors.js'
import { readMarkerId } from '../core/base/marker.js'
import { digestOf, withoutBom } from '../core/base/text.js'
import { type Storage, unlessErased } from '../core/contract/storage.js'
import { checkedEvents } from '../core/state/event-check.js'
import type { Wire } from '../formats/wire.js'
import { fieldsOf } from '../formats/wire.js'
import { textsCitedIn, wholeLog } from './whole-log.js'

const FORMAT = 'density-guard-export'
const VERSION = 1

export interface Moved {
  readonly sessions: string[]
  /** What could not be moved, in a sentence each. */
  readonly problems: string[]
}

/** JSON Lines: a header, each session after the texts that it cites, and a last line by which a cut file is known. */
export async function exportSessions(
  storage: Storage,
  sessions: readonly string[],
  write: (line: string) => Promise<void>,
): Promise<Moved> {
  const moved: Moved = { sessions: [], problems: [] }
  const written = new Set<string>()
  const line = (record: Wire): Promise<void> => write(`${JSON.stringify(record)}\n`)
  await line({ format: FORMAT, v: VERSION })
  for (const session of sessions) {
    const log = await wholeLog(storage, session)
    if (log.damaged > 0) moved.problems.push(`${session}: ${log.damaged} damaged record(s) are left out`)
    for (const id of [...textsCitedIn(log)].filter(cited => !written.has(cited))) {
      written.add(id)
      const held = await storage.archive.get(id)
      if (held.status === 'found') await line({ id, text: held.text })
      else if (held.status === 'erased') await line({ id, erased: true })
      else if (!held.dropped) moved.problems.push(`${session}: the text ${id} is ${held.status}`)
    }
    await line({ session, events: log.undamaged })
    moved.sessions.push(session)
  }
  await line({ end: sessions.length })
  return moved
}

/** It can be run again: a session that is there already only gets the events that it lacks. */
export async function importSessions(storage: Storage, lines: AsyncIterable<string>): Promise<Moved> {
  const { store, archive } = storage
  const moved: Moved = { sessions: [], problems: [] }
  const displaced = new Set<string>()
  let [number, state]: [number, 'start' | 'body' | 'end'] = [0, 'start']
  for await (const line of lines) {
    number++
    if (line.trim() === '') continue
    const { format, v, id, text, erased, session, events: given, end } = parse(line)
    const refuse = (cause: string): never => {
      throw new InputError(`line ${number}: ${cause}; ${moved.sessions.length} session(s) before it were imported`)
    }
    if (state !== 'body') {
      if (format !== FORMAT) refuse('this is not what `density-guard export` writes')
      if (v !== VERSION) refuse(`the export has version ${JSON.stringify(v)}, and this release reads ${VERSION}`)
      state = 'body'
    } else if (end !== undefined) state = 'end'
    else if (erased === true && typeof id === 'string' && readMarkerId(id) === id) {
      if ((await archive.get(id)).status === 'missing') await archive.erase(id)
    } else if (typeof id === 'string' && typeof text === 'string') {
      if (!digestOf(text).startsWith(id)) refuse(`the text ${id} was altered`)
      if (((await unlessErased(archive.put(text, id))) ?? id) !== id) displaced.add(id)
    } else if (typeof session === 'string' && session !== '' && Array.isArray(given)) {
      const { damaged } = checkedEvents(given)
      if (damaged > 0) refuse(`${damaged} event(s) are not valid`)
      const [{ version }, { undamaged: held }] = [await store.read(session, 0), await wholeLog(storage, session)]
      const agrees = held.slice(0, given.length).every((event, nth) => isDeepStrictEqual(event, given[nth]))
      const lacking = given.slice(held.length)
      if ([...displaced].some(cited => line.includes(`"${cited}"`)))
        moved.problems.push(`${session} is left out: one of its markers stands for another text in this store`)
      else if (!agrees || (lacking.length > 0 && (await store.append(session, version, lacking)) === 'conflict'))
        moved.problems.push(`${session} is left out: this store has a session of that id with other events`)
      else moved.sessions.push(session)
    } else refuse('it is cut short or altered')
  }
  if (state !== 'end')
    throw new InputError(
      `the export is ${state === 'start' ? 'empty' : 'cut short'}; ${moved.sessions.length} session(s) were imported`,
    )
  return moved
}

function parse(line: string): Wire {
  try {
    return fieldsOf(JSON.parse(withoutBom(line)))
  } catch {
    return {}
  }
}
