import type { Locale } from '../base/locale.js'
import type { HistoryEdited } from '../contract/events/history.js'
import type { EntryDecision, EventBody } from '../contract/events/session.js'
import { renderItems } from '../contract/item.js'
import type { Compressed } from '../contract/result.js'
import type { Route } from '../contract/route.js'
import { unlessErased } from '../contract/storage.js'
import type { Conversation, Known } from '../conversation/conversation.js'
import { applyDecision, applyEdit, type Slot, slotOf } from '../conversation/view.js'
import { decideEntry, passUndecided, repeatDecision } from '../entry/decide.js'
import type { KeyedResult } from '../entry/tool-result.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import type { Carried } from './carried.js'

/** One request while it is being put together. */
export interface Draft {
  readonly slots: readonly Slot[]
  readonly events: EventBody[]
  /** The first item that goes out differently from last time by our doing. */
  firstChange: number
  /** So many slots were taken over from the last request. */
  reused: number
  readonly inSight: Map<string, string>
  /** Its own events take back decisions that its slots still show, so the next request cannot start from it. */
  isOutdated?: true
}

export interface Setting {
  readonly state: SessionState
  readonly runtime: Runtime
  readonly conversation: Conversation
  readonly locale: Locale
  readonly route: Route
  readonly canRecall: boolean
  /** Results with no decision that must stay as they are: those that were `sent` already, or `all`. */
  readonly frozen: 'sent' | 'all' | undefined
  /** Storage has failed: hand out no new marker. */
  readonly degraded: boolean
}

/** The history as earlier decisions have it, with a decision for each result that had none. */
export async function restore(known: readonly Known[], carried: Carried | undefined, setting: Setting): Promise<Draft> {
  const [reused, inSight] = [carried?.slots.length ?? 0, carried?.inSight ?? new Map<string, string>()]
  const fresh = known.slice(reused)
  const slots = (carried?.slots ?? []).concat(fresh.map(slotOf))
  const draft: Draft = { slots, events: [], firstChange: known.length, reused, inSight }
  const { state } = setting
  const lastAnswer = known.findLastIndex(({ item }) => item.role === 'assistant')
  let resultsLeft = fresh.reduce((count, { result }) => count + (result ? 1 : 0), 0)
  for (let index = reused; index < slots.length; index++) {
    const slot = slots[index] as Slot
    const { key, result } = slot.known
    const edit = slot.editedBy ? undefined : state.edits.get(key)
    if (edit) {
      const cached = edit.text === undefined || setting.conversation.texts.has(edit.text)
      if (!cached) await loadText(edit, known.slice(index, index + edit.keys.length), setting)
      restoreEdit(draft, index, edit, resultsLeft, setting)
    }
    if (!result) continue
    resultsLeft--
    if (slot.editedBy) continue
    const earlier = state.decisions.get(key)
    const standing = earlier && (!isPointer(earlier) || inSight.has(result.digest)) ? earlier : undefined
    const { text, decision } =
      (standing && recallCached(result, standing, setting)) ??
      (await settle(
        result,
        standing,
        inSight.get(result.digest),
        { wasSent: index < lastAnswer, isPinned: slot.known.item.pinned === true },
        setting,
      ))
    if (decision !== earlier) {
      draft.events.push(decision)
      if (earlier || decision.type === 'result-rewritten') draft.firstChange = Math.min(draft.firstChange, index)
    }
    applyDecision(slot, decision, text)
    if (!isPointer(decision)) inSight.set(result.digest, key)
  }
  if (!carried) await restoreSummary(draft, setting)
  return draft
}

function isPointer(decision: EntryDecision): boolean {
  return decision.type !== 'result-passed' && decision.kind === 'pointer'
}

function recallCached(result: KeyedResult, decision: EntryDecision, { conversation }: Setting): Compressed | undefined {
  const text = decision.type === 'result-rewritten' ? conversation.texts.get(decision.rewrite) : result.text
  return text === undefined ? undefined : { text, decision }
}

async function settle(
  result: KeyedResult,
  standing: EntryDecision | undefined,
  identicalTo: string | undefined,
  { wasSent, isPinned }: { wasSent: boolean; isPinned: boolean },
  setting: Setting,
): Promise<Compressed> {
  const { runtime, locale, route, canRecall, state, degraded } = setting
  const decideAnew = async (): Promise<Compressed> => {
    if (state.erased.has(result.key)) return passUndecided(result, 'erased', runtime.tokens)
    if (degraded) return passUndecided(result, 'storage-failed', runtime.tokens)
    if (setting.frozen === 'all' || (wasSent && setting.frozen) || isPinned)
      return passUndecided(result, 'already-sent', runtime.tokens)
    return decideEntry(result, { locale, route, canRecall, identicalTo, faults: state.faults }, runtime)
  }
  const repeated = standing && (await unlessDegraded(repeatDecision(result, standing, runtime.archive), setting))
  const compressed = repeated ?? (await decideAnew())
  if (compressed.decision.type === 'result-rewritten')
    setting.conversation.texts.set(compressed.decision.rewrite, compressed.text)
  return compressed
}

function unlessDegraded<T>(work: Promise<T>, { degraded }: Setting): Promise<T | undefined> {
  return degraded ? work.catch(() => undefined) : work
}

/** What an edit archives: a stubbed result as it is, anything else as a transcript. */
export function originalOf(form: HistoryEdited['form'], items: readonly Known[]): string {
  return form === 'stub' ? (items[0] as Known).item.text : renderItems(items.map(({ item }) => item))
}

/** Puts the original back too, so that a marker is never repeated without it. */
async function loadText(edit: HistoryEdited, items: readonly Known[], setting: Setting): Promise<void> {
  const { archive } = setting.runtime
  const load = async (id: string): Promise<void> => {
    const held = await archive.get(id)
    if (
      held.status === 'found' &&
      (await unlessErased(archive.put(originalOf(edit.form, items), edit.original))) === edit.original
    )
      setting.conversation.texts.set(id, held.text)
  }
  if (edit.text !== undefined && items.every(({ key }, i) => key === edit.keys[i]))
    await unlessDegraded(load(edit.text), setting)
}

function restoreEdit(
  draft: Draft,
  start: number,
  edit: HistoryEdited,
  resultsLeft: number,
  { conversation, state }: Setting,
): void {
  const span = draft.slots.slice(start, start + edit.keys.length)
  const text = edit.text === undefined ? undefined : conversation.texts.get(edit.text)
  const holds =
    edit.keys.every((key, i) => key === span[i]?.known.key) &&
    resultsLeft - span.filter(slot => slot.known.result).length >= edit.keepLast &&
    (edit.form === 'stub' || (draft.slots[start + span.length]?.known.item.role ?? 'tool') !== 'tool') &&
    (edit.text === undefined || text !== undefined)
  if (!holds) {
    draft.events.push({ type: 'edit-undone', key: edit.keys[0] as string })
    draft.firstChange = Math.min(draft.firstChange, start)
    return
  }
  for (const slot of span) {
    const decision = state.decisions.get(slot.known.key)
    if (decision) applyDecision(slot, decision, '')
  }
  applyEdit(draft.slots, start, edit, text)
}

async function restoreSummary({ slots }: Draft, setting: Setting): Promise<void> {
  const { summary } = setting.state
  if (summary?.text === undefined) return
  const covered = slots.filter(({ known, status }) => status === 'removed' && summary.keys.includes(known.key))
  if (covered.length !== summary.keys.length) return
  const { texts } = setting.conversation
  if (!texts.has(summary.text))
    await loadText(
      summary,
      covered.map(slot => slot.known),
      setting,
    )
  applyEdit(slots, slots.indexOf(covered[0] as Slot), summary, texts.get(summary.text))
}
