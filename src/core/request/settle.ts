import { takingTurns } from '../base/deadline.js'
import type { EntryDecision, EventBody } from '../contract/events/session.js'
import { isPointer } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import { rewritesEntries } from '../contract/policy.js'
import type { Compressed } from '../contract/result.js'
import { Sight } from '../conversation/sight.js'
import type { Slot, View } from '../conversation/view.js'
import { decided } from '../conversation/view.js'
import type { Circumstances, Twin } from '../entry/circumstances.js'
import { targetsHold } from '../entry/circumstances.js'
import { decideEntry, needsRecall, passUndecided, repeatDecision } from '../entry/decide.js'
import type { KeyedResult } from '../entry/tool-result.js'
import { wouldRecall } from '../recall/offer.js'
import { reasonAfter } from '../state/host-event.js'
import { whyWithheld } from '../state/withheld.js'
import type { Frame, Step } from './frame.js'
import { unlessFailing } from './frame.js'

/** Gives each result that is in sight its decision, from left to right: the stored one if that stands, or else a new one. */
export async function settle(frame: Frame, view: View): Promise<Step<View>> {
  const { state, known, memo, runtime, may } = frame
  const slots = view.slots.slice()
  const sight = new Sight(slots, memo.conversation)
  const events: EventBody[] = []
  const lastAnswer = known.findLastIndex(({ item }) => item.role === 'assistant')
  const giveWay = takingTurns()
  let changedAt = Infinity
  for (let index = view.reused; index < slots.length; index++) {
    const slot = slots[index] as Slot
    const { key, result, item } = slot.known
    if (!result || slot.decision || slot.editedBy) continue
    await giveWay()
    const earlier = state.decisions.get(key)
    const inSight = { twin: twinFor(sight.twinOf(index)), sources: sight.sourcesFor(index, frame) }
    const wouldBeGone = earlier?.type === 'result-measured' && state.measured.has(key)
    const standing = earlier && (wouldBeGone || stands(earlier, inSight, runtime.policy)) ? earlier : undefined
    const isFixed = may.rewrite === 'nothing' || (may.rewrite === 'new' && index < lastAnswer) || item.pinned === true
    const repeated =
      standing &&
      (remembered(frame, result, standing) ??
        (await unlessFailing(repeatDecision(result, standing, runtime.archive), frame)))
    const mayNeedRecall = frame.request.can.recall || (may.repeatLossy && index < lastAnswer)
    const { text, decision } =
      repeated && (mayNeedRecall || !needsRecall(repeated))
        ? repeated
        : await decideAnew(frame, result, isFixed, frame.request.serverHides ? {} : inSight)
    if (decision.type === 'result-rewritten') memo.texts.set(decision.rewrite, text)
    if (decision !== earlier) {
      events.push(decision)
      if (earlier || decision.type === 'result-rewritten') changedAt = Math.min(changedAt, index)
    }
    slots[index] = decided(slot, decision, text)
  }
  return { value: view.with(slots, changedAt), events }
}

type InSight = Pick<Circumstances, 'twin' | 'sources'>

function twinFor(slot: Slot | undefined): Twin | undefined {
  return slot && { key: slot.known.key, decision: slot.decision }
}

function stands(decision: EntryDecision, { twin, sources }: InSight, policy: Policy): boolean {
  // A pointer that was only measured went out whole, which must not change once writing is on.
  if (decision.type === 'result-passed' || (decision.type === 'result-measured' && rewritesEntries(policy))) return true
  return decision.pointsTo ? targetsHold(decision, sources) : !isPointer(decision) || twin !== undefined
}

function remembered({ memo }: Frame, result: KeyedResult, decision: EntryDecision): Compressed | undefined {
  const text = decision.type === 'result-rewritten' ? memo.texts.get(decision.rewrite) : result.text
  return text === undefined ? undefined : { text, decision }
}

async function decideAnew(frame: Frame, result: KeyedResult, isFixed: boolean, inSight: InSight): Promise<Compressed> {
  const { runtime, locale, route, state, failure } = frame
  const canRecall = frame.canRecall || wouldRecall(frame.request.can, runtime.policy)
  const withheld = whyWithheld({ key: result.key, result }, frame)
  if (withheld === 'erased') return passUndecided(result, withheld, runtime.tokens)
  if (failure) return passUndecided(result, reasonAfter(failure), runtime.tokens)
  if (isFixed) return passUndecided(result, 'already-sent', runtime.tokens)
  return decideEntry(
    result,
    { locale, route, canRecall, faults: state.faults, withheld, editsByLine: frame.request.editsByLine, ...inSight },
    runtime,
  )
}
