import { randomUUID } from 'node:crypto'
import { closeSync, openSync, readdirSync, readSync, rmSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { unlessMissing } from '../core/base/errors.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import type { LogSlice } from '../core/contract/services.js'
import type { ManagedStore } from '../core/contract/storage.js'
import { checkedEvents } from '../core/state/event-check.js'
import { appendPrivately, sessionFileName } from '../files/private-files.js'
import { RootIndex } from './root-index.js'

/** One append, on one line, so that a crash tears all of its events or none. */
interface Commit {
  readonly session: string
  readonly version: number
  /** Lets a writer tell its own line from a rival's. */
  readonly nonce: string
  readonly events: readonly unknown[]
}

/** The log is at `version` after its first `offset` bytes. */
interface Cursor {
  readonly version: number
  readonly offset: number
}

interface Scan {
  readonly commits: Commit[]
  readonly cursor: Cursor
  /** The lines that are no commits. */
  readonly damaged: string[]
  readonly endsMidLine: boolean
}

const START: Cursor = { version: 0, offset: 0 }
/** The ledger reads some appends behind the session, and must not start at the top each time. */
const KEPT_CURSORS = 16

/**
 * One JSON Lines file for each session. There are no locks to go stale: rivals both append, the first line to claim
 * a version holds it, and the other writer finds that out by reading back. Readers pass over the losing line.
 */
export class FileStore implements ManagedStore {
  readonly #folder: string
  readonly #roots: RootIndex
  /** Where the last scans ended, oldest first. */
  readonly #cursors = new LRUCache<string, readonly Cursor[]>({ max: 1024 })
  /** As last listed. A file's name comes from its session's id, so an entry never goes stale. */
  #sessionByPath = new Map<string, string>()

  constructor(folder: string, rootsFolder: string = join(folder, 'roots')) {
    this.#folder = folder
    this.#roots = new RootIndex(rootsFolder)
  }

  async read(session: string, after: number): Promise<LogSlice> {
    const scan = this.#scan(session, after)
    const { events, damaged } = checkedEvents(scan.commits.flatMap(commit => commit.events))
    return { events, version: scan.cursor.version, damaged: scan.damaged.length + damaged }
  }

  async records(session: string): Promise<unknown[]> {
    const { commits, damaged } = this.#scan(session, 0)
    return [...commits.flatMap(commit => commit.events), ...damaged]
  }

  async append(session: string, expected: number, events: readonly SessionEvent[]): Promise<number | 'conflict'> {
    const before = this.#scan(session, expected)
    if (before.cursor.version !== expected) return 'conflict'
    const commit: Commit = { session, version: expected + 1, nonce: randomUUID().slice(0, 8), events }
    this.#roots.add(session, events)
    // The stray character keeps a line that lacks only its line feed from turning into a commit after all.
    appendPrivately(this.#pathOf(session), `${before.endsMidLine ? '!\n' : ''}${JSON.stringify(commit)}\n`)
    return this.#scan(session, expected).commits[0]?.nonce === commit.nonce ? commit.version : 'conflict'
  }

  async sessions(): Promise<string[]> {
    return newestFirst([...this.#listed()], ([path]) => path).map(([, session]) => session)
  }

  async stamps(only?: string): Promise<Map<string, string>> {
    const files = only === undefined ? [...this.#listed()] : [[this.#pathOf(only), only] as const]
    const found = files.flatMap(([path, session]) => {
      const stats = unlessMissing(() => statSync(path, { throwIfNoEntry: false }))
      return stats ? { session, at: stats.mtimeMs, stamp: `${stats.size} ${stats.mtimeMs} ${stats.ino}` } : []
    })
    return new Map(found.sort((a, b) => b.at - a.at).map(({ session, stamp }) => [session, stamp]))
  }

  async rooted(root: string): Promise<string[]> {
    return newestFirst(this.#roots.sessions(root), session => this.#pathOf(session))
  }

  async remove(session: string): Promise<void> {
    this.#roots.remove(session, (await this.read(session, 0)).events)
    rmSync(this.#pathOf(session), { force: true })
  }

  #listed(): Map<string, string> {
    const [known, listed] = [this.#sessionByPath, new Map<string, string>()]
    for (const name of unlessMissing(() => readdirSync(this.#folder)) ?? []) {
      const path = join(this.#folder, name)
      const session = name.endsWith('.jsonl') ? (known.get(path) ?? sessionIn(path)) : undefined
      if (session !== undefined) listed.set(path, session)
    }
    this.#sessionByPath = listed
    return listed
  }

  #pathOf(session: string): string {
    return join(this.#folder, sessionFileName(session))
  }

  #scan(session: string, after: number): Scan {
    const known = this.#cursors.get(session) ?? []
    const from = (after > 0 && known.findLast(({ version }) => version <= after)) || START
    const scan = scanFile(this.#pathOf(session), from)
    const { cursor } = scan
    // A scan from the start that ends elsewhere than the last may have met another file.
    const isSameFile = from === START ? known.at(-1)?.offset === cursor.offset : from.offset <= cursor.offset
    const earlier = isSameFile ? known.filter(({ offset }) => offset < cursor.offset).slice(-KEPT_CURSORS) : []
    this.#cursors.set(session, [...earlier, cursor])
    return { ...scan, commits: scan.commits.filter(commit => commit.version > after) }
  }
}

function newestFirst<Name>(names: readonly Name[], pathOf: (name: Name) => string): Name[] {
  const changedAt = new Map(names.map(name => [name, statSync(pathOf(name), { throwIfNoEntry: false })?.mtimeMs ?? 0]))
  return names.toSorted((a, b) => (changedAt.get(b) ?? 0) - (changedAt.get(a) ?? 0))
}

/** A plain id is its file's name. Any other has to be read from the file. */
function sessionIn(path: string): string | undefined {
  if (!basename(path).includes('~')) return basename(path, '.jsonl')
  const { commits, damaged } = scanFile(path, START)
  const opening = (line: string): string =>
    `${/^\{"session":"(?:[^"\\]|\\.)*"/.exec(line)?.[0]},"version":1,"nonce":"","events":[]}`
  return commits[0]?.session ?? damaged.map(line => parseCommit(opening(line))?.session).find(Boolean)
}

function scanFile(path: string, cursor: Cursor): Scan {
  const size = unlessMissing(() => statSync(path, { throwIfNoEntry: false }))?.size ?? 0
  const from = size < cursor.offset ? START : cursor
  const bytes = readRange(path, from.offset, size)
  const wholeLines = bytes.lastIndexOf('\n') + 1
  const commits: Commit[] = []
  let { version } = from
  const damaged: string[] = []
  for (const line of bytes.toString('utf8', 0, wholeLines).split('\n').filter(Boolean)) {
    const commit = parseCommit(line)
    if (!commit) damaged.push(line)
    else if (commit.version > version) {
      commits.push(commit)
      version = commit.version
    }
  }
  return {
    commits,
    damaged,
    cursor: { version, offset: from.offset + wholeLines },
    endsMidLine: wholeLines < bytes.length,
  }
}

function readRange(path: string, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(to - from)
  if (bytes.length === 0) return bytes
  const file = openSync(path, 'r')
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from))
  } finally {
    closeSync(file)
  }
}

function parseCommit(line: string): Commit | undefined {
  try {
    const commit = JSON.parse(line) as Commit
    const whole =
      typeof commit.session === 'string' && Number.isSafeInteger(commit.version) && Array.isArray(commit.events)
    return whole ? commit : undefined
  } catch {
    return undefined
  }
}
