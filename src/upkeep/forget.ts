import { readFileSync, rmSync } from 'node:fs'
import type { Assembly } from '../compose.js'
import { digestOf } from '../core/base/text.js'
import { textsCitedBy } from '../core/contract/events/cited.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import type { EventStore } from '../core/contract/services.js'
import type { Storage } from '../core/contract/storage.js'
import { NOTICE_OPENING } from '../core/contract/warnings.js'
import { sessionCiting } from '../core/state/citing.js'
import { densityFiles } from '../sinks/archive/density-archive.js'
import { mirrorFiles } from '../sinks/mirror.js'
import { filesIn, isDraft, ownFolders } from './files.js'
import { inventoryOf, removeDerivedFiles } from './inventory.js'
import { wholeLog } from './whole-log.js'

export type Target =
  { readonly id: string } | { readonly sessions: readonly string[] } | { matches(text: string): boolean }

export interface Erasure {
  readonly texts: Set<string>
  readonly sessions: Set<string>
  readonly files: Set<string>
  /** Texts of the session that stay, because another session cites them. */
  readonly shared: Set<string>
  /** Sessions whose own logs match the pattern, in a tool's name or a failure's message. */
  readonly matchingLogs: Set<string>
  /** Done in order, each step can be repeated after a crash. */
  readonly steps: (() => unknown)[]
}

/** A shorter text is inside other texts by chance. */
const SHORTEST_QUOTE = 40

/** Finds all that holds the target, in each store and among the files. Changes nothing until the steps are run. */
export async function planErasure(target: Target, storages: readonly Storage[], engine: Assembly): Promise<Erasure> {
  const plan: Erasure = {
    texts: new Set(),
    sessions: new Set(),
    files: new Set(),
    shared: new Set(),
    matchingLogs: new Set(),
    steps: [],
  }
  const { archiveDir, mirrorDir } = engine.runtime.policy
  const matches = await matcherFor(target, storages, engine)
  for (const storage of storages) {
    const ids = 'sessions' in target ? await ownTexts(target.sessions, storage, plan) : new Set<string>()
    // Even if its own text has gone missing, what was made from it is still there.
    if ('id' in target && (await sessionCiting(storage.store, target.id, '')) !== undefined) ids.add(target.id)
    if (!('sessions' in target)) {
      for (const { id } of await storage.archive.list())
        if (('id' in target && id === target.id) || matches(await storage.archive.peek(id))) ids.add(id)
      for (const session of await followCitations(ids, storage, 'matches' in target ? matches : () => false, plan))
        for (const path of Object.values(mirrorFiles(mirrorDir, session)))
          plan.steps.push(() => rmSync(path, { force: true }))
    }
    for (const id of ids) {
      plan.texts.add(id)
      plan.steps.unshift(() => storage.archive.erase(id))
    }
  }
  const holds = (path: string): boolean => matches(readFileSync(path, 'utf8'))
  for (const { id, session, paths } of densityFiles(archiveDir)) {
    if (
      !('sessions' in target
        ? target.sessions.includes(session)
        : ('id' in target && id === target.id) || holds(paths[0]))
    )
      continue
    for (const path of paths) plan.files.add(path)
    plan.texts.add(id)
    plan.steps.push(() => storages[0]?.archive.erase(id))
  }
  const loose = [
    ...filesIn(mirrorDir).filter(({ path }) => /\.(?:raw|actual)\.txt$/.test(path)),
    ...ownFolders(engine).flatMap(filesIn).filter(isDraft),
  ]
  for (const { path } of loose) if (holds(path)) plan.files.add(path)
  for (const path of plan.files) plan.steps.push(() => rmSync(path, { force: true }))
  for (const session of 'sessions' in target ? target.sessions : [])
    plan.steps.push(() => removeDerivedFiles(engine, session))
  return plan
}

/** A marker's original may also stand inside other texts: a turn behind a card, a compacted range, a mirror. */
async function matcherFor(
  target: Target,
  storages: readonly Storage[],
  { runtime }: Assembly,
): Promise<(text: string) => boolean> {
  // Books, notices and calls hold text as JSON strings, where a pattern would miss its quotes and backslashes.
  if ('matches' in target) return text => target.matches(text) || target.matches(unescaped(text))
  if ('sessions' in target) return () => false
  const held = await Promise.all(storages.map(({ archive }) => archive.peek(target.id)))
  const original = held.find(Boolean) ?? runtime.legacyArchive(target.id) ?? ''
  // The guard's book quotes sentences of a result, and notes its digest beside them.
  const cited = `"from":"${digestOf(original).slice(0, 16)}"`
  if (original.length < SHORTEST_QUOTE) return text => text.includes(cited)
  const asJson = JSON.stringify(original).slice(1, -1)
  return text => text.includes(original) || text.includes(asJson) || text.includes(cited) || quotesFrom(text, original)
}

function unescaped(text: string): string {
  return text.replace(/\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g, escaped => JSON.parse(`"${escaped}"`))
}

/** Whether a text is a notice of the guard or its book, and quotes a sentence of the original. */
function quotesFrom(text: string, original: string): boolean {
  if (text.search(NOTICE_OPENING) !== 0 && !text.startsWith('{"lines":[')) return false
  const isSentence = (quote: string): boolean => /[\u4e00-\u9fff]{6}|\S+ \S+ \S+ \S/.test(quote)
  const asJson = JSON.stringify(original)
  return [...text.matchAll(/"((?:[^"\\\n]|\\.)*)"/g)].some(
    ([, quote = '']) => isSentence(quote) && asJson.includes(quote),
  )
}

async function ownTexts(sessions: readonly string[], storage: Storage, plan: Erasure): Promise<Set<string>> {
  const all = await inventoryOf(storage)
  const own = all.filter(({ id }) => sessions.includes(id))
  const ids = new Set(own.flatMap(({ cites }) => [...cites]))
  for (const other of all.filter(entry => !own.includes(entry)))
    for (const id of other.cites) if (ids.delete(id)) plan.shared.add(id)
  for (const { id } of own) {
    plan.sessions.add(id)
    plan.steps.push(() => storage.store.remove(id))
  }
  return ids
}

/**
 * An original and what was made from it go together, and so does a summary that such a text holds. Adds those to `ids`,
 * has each session that cites any of them told, and returns these sessions.
 */
async function followCitations(
  ids: Set<string>,
  storage: Storage,
  matches: (text: string) => boolean,
  plan: Erasure,
): Promise<string[]> {
  const { store, archive } = storage
  const unread: (readonly string[])[] = []
  const citing = new Map<string, SessionEvent[]>()
  for (const session of await store.sessions()) {
    const { events, undamaged, unread: cited } = await wholeLog(storage, session)
    if (matches(JSON.stringify(undamaged))) plan.matchingLogs.add(session)
    for (const together of cited) unread.push(together)
    citing.set(
      session,
      events.filter(event => textsCitedBy(event).length > 0),
    )
  }
  const isHit = (event: SessionEvent): boolean => textsCitedBy(event).some(id => ids.has(id))
  const textOf = (id = ''): Promise<string> => archive.peek(id)
  for (let before = 0; before < ids.size; ) {
    before = ids.size
    for (const together of unread) if (together.some(id => ids.has(id))) for (const id of together) ids.add(id)
    for (const events of citing.values()) {
      const hits = events.filter(event => event.type !== 'candidates-noted' && isHit(event))
      for (const id of hits.flatMap(textsCitedBy)) ids.add(id)
      const edits = await Promise.all(
        hits.map(event => textOf(event.type === 'history-edited' ? event.text : undefined)),
      )
      for (const event of edits.length > 0 ? events : []) {
        const reply = event.type === 'model-asked' ? await textOf(event.reply) : ''
        if (reply !== '' && edits.some(text => text.includes(reply.slice(-SHORTEST_QUOTE))))
          ids.add(textsCitedBy(event)[0] as string)
      }
    }
  }
  const affected = [...citing].filter(([, events]) => events.some(isHit))
  for (const [session, events] of affected) {
    const hits = events.filter(isHit)
    const keys = hits.flatMap(event => ('key' in event ? event.key : event.type === 'history-edited' ? event.keys : []))
    const erased = [...new Set(hits.flatMap(textsCitedBy))].filter(id => ids.has(id))
    plan.steps.push(() =>
      tellSession(store, session, { v: 1, at: Date.now(), type: 'texts-erased', ids: erased, keys }),
    )
  }
  return affected.map(([session]) => session)
}

/** So that a running host drops the copies that it has in memory. */
async function tellSession(store: EventStore, session: string, event: SessionEvent): Promise<void> {
  while ((await store.append(session, (await store.read(session, 0)).version, [event])) === 'conflict');
}
