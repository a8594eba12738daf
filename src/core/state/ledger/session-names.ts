import { printable } from '../../base/text.js'
import type { SessionSnapshot } from '../../contract/ledger.js'
import type { SessionStatus } from '../../contract/status.js'

/** Host, folder, local time and the host's own id. */
export function nameOf({ origin, startedAt }: SessionStatus): string {
  const time = new Date(startedAt).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })
  return printable([origin?.host, origin?.folder, time, origin?.name, origin?.agent].filter(Boolean).join(' · '))
}

export interface Nested {
  readonly session: SessionSnapshot
  readonly depth: number
}

/** Puts each subagent and fork under its parent. Among equals the order stays. */
export function nested(sessions: readonly SessionSnapshot[]): Nested[] {
  const keyOf = ({ status }: SessionSnapshot): string => JSON.stringify([status?.origin?.host, status?.origin?.name])
  // Through the proxy, a client's chores are sessions of the same name too. The conversation is the largest.
  const mains = sessions.filter(({ status }) => status?.origin && status.origin.agent === undefined)
  const mainIds = new Map(
    mains.toSorted((a, b) => a.saved.baseline - b.saved.baseline).map(one => [keyOf(one), one.id]),
  )
  const parentOf = (one: SessionSnapshot): string | undefined =>
    one.status?.parent ?? (one.status?.origin?.agent === undefined ? undefined : mainIds.get(keyOf(one)))
  const ids = new Set(sessions.map(({ id }) => id))
  const children = new Map<string | undefined, SessionSnapshot[]>()
  for (const one of sessions) {
    const parent = ids.has(parentOf(one) ?? '') ? parentOf(one) : undefined
    children.set(parent, children.get(parent) ?? [])
    children.get(parent)?.push(one)
  }
  const placed = new Map<string, Nested>()
  const place = (session: SessionSnapshot, depth: number): void => {
    if (placed.has(session.id)) return
    placed.set(session.id, { session, depth })
    for (const child of children.get(session.id) ?? []) place(child, depth + 1)
  }
  // Sessions that name each other as parent have no root, and come last.
  for (const session of [...(children.get(undefined) ?? []), ...sessions]) place(session, 0)
  return [...placed.values()]
}
