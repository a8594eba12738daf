import type { IncomingMessage, ServerResponse } from 'node:http'
import { LRUCache } from 'lru-cache'
import { messageOf } from '../core/base/errors.js'
import { shorten } from '../core/base/text.js'
import type { Engine } from '../core/contract/engine.js'
import { textsCitedBy } from '../core/contract/events/cited.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { rewritesEntries } from '../core/contract/policy.js'
import type { PanelSession, PanelSnapshot, PanelTexts } from './model.js'
import { sessionView, timelineView } from './views.js'

const MOST_SESSIONS = 8
const LONGEST_TEXT = 200_000

export interface PanelSource {
  /** The engine whose policy governs a session. */
  engineFor(session: string): Promise<Engine>
  readonly problems: readonly string[]
  /** The status with which to refuse a request, if it may not pass. */
  rejection(request: IncomingMessage): number | undefined
}

interface Log {
  readonly version: number
  readonly events: readonly SessionEvent[]
  view?: PanelSession
}

/** Serves `/density/snapshot`, `/density/timeline` and `/density/texts`. None of them changes anything. */
export function panelRoutes(
  source: PanelSource,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const logs = new LRUCache<string, Log>({ max: 2 * MOST_SESSIONS })
  const logOf = async (session: string): Promise<Log> => {
    const known = logs.get(session) ?? { version: 0, events: [] }
    const { version, events } = await (await source.engineFor(session)).records.read(session, known.version)
    const log =
      version === known.version
        ? known
        : { version, events: version < known.version ? [] : [...known.events, ...events] }
    logs.set(session, version < known.version ? { version: 0, events: [] } : log)
    return log
  }

  const snapshot = async (wanted: string): Promise<PanelSnapshot> => {
    const engine = await source.engineFor(wanted)
    const [{ records }, policy] = [engine, engine.policy()]
    const problems = [...source.problems, ...records.unsavedFailures()]
    const sessions: PanelSession[] = []
    try {
      const recent = (await records.sessions()).filter(id => !id.startsWith('cli-'))
      for (const id of [...new Set([wanted, ...recent].filter(Boolean))].slice(0, MOST_SESSIONS)) {
        const log = await logOf(id)
        log.view ??= sessionView(id, log.events, (await source.engineFor(id)).policy())
        if (log.events.length > 0) sessions.push(log.view)
      }
    } catch (error) {
      problems.push(messageOf(error))
    }
    const { mode, write, surface, mirrorDir } = policy
    return {
      ok: true,
      v: 1,
      now: Date.now(),
      mode,
      write,
      measuring: !rewritesEntries(policy),
      surface,
      mirrorDir,
      problems,
      sessions: sessions.sort((a, b) => b.updatedAt - a.updatedAt),
    }
  }

  const texts = async (session: string, index: number): Promise<PanelTexts> => {
    const { records } = await source.engineFor(session)
    const event = (await logOf(session)).events[index]
    const held = await Promise.all((event ? textsCitedBy(event) : []).map(id => records.text(id)))
    const [original = null, rewrite = null] = held.map(entry => (entry?.status === 'found' ? entry.text : undefined))
    const cut = (text: string | null): string | null => text && shorten(text, LONGEST_TEXT)
    return {
      original: cut(original),
      rewrite: cut(rewrite),
      cut: Math.max(original?.length ?? 0, rewrite?.length ?? 0) > LONGEST_TEXT,
    }
  }

  const answer = async (request: IncomingMessage): Promise<[number, unknown]> => {
    const status = source.rejection(request)
    if (status !== undefined)
      return [status, { ok: false, error: 'this route answers only its own pages on this machine' }]
    if (request.method !== 'GET') return [405, { ok: false, error: 'only GET is served' }]
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost')
    const session = searchParams.get('sessionId') ?? ''
    if (pathname === '/density/snapshot') return [200, await snapshot(session)]
    if (pathname === '/density/timeline') return [200, timelineView((await logOf(session)).events)]
    if (pathname === '/density/texts') return [200, await texts(session, Number(searchParams.get('index')))]
    return [404, { ok: false, error: 'there is no such route' }]
  }

  return async (request, response) => {
    const [status, body] = await answer(request).catch((error: unknown): [number, unknown] => [
      500,
      { ok: false, error: messageOf(error) },
    ])
    const headers = {
      'content-type': 'application/json; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    }
    response.writeHead(status, headers).end(JSON.stringify(body))
  }
}
