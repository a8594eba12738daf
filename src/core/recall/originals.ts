import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { markerName, readMarkerId } from '../base/marker.js'
import { nearest } from '../base/nearest.js'
import { peel } from '../content/envelope.js'
import type { EventStore } from '../contract/services.js'
import { sessionCiting } from '../state/citing.js'
import type { Runtime } from '../state/runtime.js'
import { storedState } from '../state/session-log.js'
import type { SessionState } from '../state/session-state.js'

export interface Original {
  readonly id: string
  readonly text: string
  /** The tool that returned it, which tells a gutter from numbers in the text. Without it, the text counts as a file read. */
  readonly tool?: string | undefined
}

export interface Caller {
  readonly session: string
  readonly state: SessionState
  /** The markers that it had before its log was erased, as far as this process saw them. */
  readonly former?: ReadonlySet<string>
}

const holds = ({ markers, compactions }: SessionState, id: string): boolean => markers.has(id) || compactions.has(id)

/** Gives the session that handed out a text's marker. */
export type HolderOf = (id: string) => Promise<string | undefined>

export const holderIn = (sessions: ReadonlyMap<string, SessionState>, id: string): string | undefined =>
  [...sessions].find(([, state]) => holds(state, id))?.[0]

/** Two tools may have returned the same text. Gaps are what a model asks for, so an excerpt's tool comes first. */
export function toolOf(id: string, { decisions, markers }: SessionState): string | undefined {
  const excerpt = [...decisions.values()].findLast(
    decision => decision.type === 'result-rewritten' && decision.kind === 'excerpt' && decision.original === id,
  )
  return excerpt?.tool ?? markers.get(id)
}

/** An original that `anyOriginal` found, with the tool that the newest session to cite it names. */
export async function withTool(original: Original, store: EventStore): Promise<Original> {
  // Finding that session may take a read of every log, and for most texts the tool makes no difference.
  if (peel(original.text, true).numbered === peel(original.text, false).numbered) return original
  const session = await sessionCiting(store, original.id, '')
  return session === undefined
    ? original
    : { ...original, tool: toolOf(original.id, await storedState(store, session)) }
}

/** For the home folder's owner, who may read any marker. @throws InputError if there is no such original. */
export async function anyOriginal(marker: string, locale: Locale, runtime: Runtime): Promise<Original> {
  const id = readMarkerId(marker) ?? refuseShape(marker, [], locale)
  const held = await runtime.archive.get(id)
  if (held.status === 'erased') refuseErased(id, locale)
  const text = held.status === 'found' ? held.text : runtime.legacyArchive(id)
  if (text !== undefined) return { id, text }
  if (held.status === 'damaged' || (held.status === 'missing' && held.dropped)) refuseLost(id, locale, held.dropped)
  throw new InputError(say(locale, `The archive has no ${markerName(id)}.`, `归档中没有 ${markerName(id)}。`))
}

/**
 * For a model, which may read the markers of its session, its ancestors and its subagents. Any other marker gets the
 * same answer whether it exists, was erased or never was.
 */
export async function sessionOriginal(
  marker: string,
  own: Caller,
  locale: Locale,
  runtime: Runtime,
): Promise<Original> {
  const id = readMarkerId(marker) ?? refuseShape(marker, [...own.state.markers.keys()], locale)
  const family = holds(own.state, id) ? new Map([[own.session, own.state]]) : await familyOf(own, runtime.store)
  const holder = [...family.values()].find(state => holds(state, id))
  const text = holder ? undefined : runtime.legacyArchive(id, [...family.keys()])
  const held = holder || text !== undefined || own.former?.has(id) ? await runtime.archive.get(id) : undefined
  if (held?.status === 'erased') refuseErased(id, locale)
  if (holder)
    return held?.status === 'found'
      ? { id, text: held.text, tool: toolOf(id, holder) }
      : refuseLost(id, locale, held?.dropped)
  // `gc` takes a session's log with its texts.
  if (held?.status === 'missing' && held.dropped && text === undefined) refuseLost(id, locale, true)
  if (text !== undefined) return { id, text }
  const name = markerName(id)
  const unknown = say(
    locale,
    `${name} was not handed out in this session: it is mistyped, belongs to another session, or is only text inside a result.`,
    `本会话没有发出过 ${name}：它可能写错了、属于其他会话，或只是某条结果里的文字。`,
  )
  const known = [...family.values()].flatMap(state => [...state.markers.keys(), ...state.compactions])
  throw new InputError(unknown + suggestion(id, known, locale))
}

/** The sessions whose markers a session may recall: itself, its ancestors and its subagents, in that order. */
export async function familyOf(
  { session: id, state: own }: Caller,
  store: EventStore,
): Promise<Map<string, SessionState>> {
  const family = new Map([[id, own]])
  const follow = async (state: SessionState, next: (state: SessionState) => Iterable<string>): Promise<void> => {
    for (const session of next(state)) {
      if (family.has(session)) continue
      const relative = await storedState(store, session)
      family.set(session, relative)
      await follow(relative, next)
    }
  }
  await follow(own, ({ parent }) => (parent === undefined ? [] : [parent]))
  await follow(own, ({ children }) => children)
  return family
}

function suggestion(id: string, known: readonly string[], locale: Locale): string {
  const meant = nearest(id, known, 2)
  return meant ? say(locale, ` Did you mean ${markerName(meant)}?`, `是否想找 ${markerName(meant)}？`) : ''
}

function refuseShape(marker: string, known: readonly string[], locale: Locale): never {
  const shape = say(
    locale,
    '"marker" must look like #density-1a2b3c4d, or be "all" for a search.',
    '"marker" 的格式应为 #density-1a2b3c4d；检索全部则填 "all"。',
  )
  throw new InputError(shape + suggestion(marker.replace(/^.*density-/s, '').slice(0, 64), known, locale))
}

function refuseErased(id: string, locale: Locale): never {
  const name = markerName(id)
  throw new InputError(
    say(locale, `${name} was erased by the user. Asking again will not help.`, `${name} 已被用户抹除，重试无效。`),
  )
}

function refuseLost(id: string, locale: Locale, wasDropped = false): never {
  const name = markerName(id)
  if (wasDropped)
    throw new InputError(
      say(
        locale,
        `The original of ${name} was dropped while its session was idle, to keep the archive within its age and size (maxArchiveDays, maxArchiveMb, or gc). Asking again will not help; run the tool again.`,
        `${name} 的原文已在会话闲置期间被清理，以使归档不超过期限和大小（maxArchiveDays、maxArchiveMb 或 gc）。重试无效，请重新运行工具。`,
      ),
    )
  throw new InputError(
    say(
      locale,
      `The original of ${name} is missing from the archive or damaged. Asking again will not help; run the tool again.`,
      `${name} 的原文已丢失或损坏。重试无效，请重新运行工具。`,
    ),
  )
}
