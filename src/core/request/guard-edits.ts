import type { PremisesChecked } from '../contract/events/premises.js'
import type { Notice } from '../contract/warnings.js'
import type { Slot } from '../conversation/view.js'
import { likeliestLosses } from '../premises/assess.js'
import { EMPTY_BOOK, type Line } from '../premises/book.js'
import { REPORTED } from '../premises/carry.js'
import { fill } from '../premises/choose.js'
import { examine, readerOf } from '../premises/guard.js'
import { fitted, isEmpty, limitsOf, quotesOf } from '../premises/notice.js'
import type { Applied } from './apply.js'
import type { Frame, Notices, Step } from './frame.js'

/**
 * Our own edits never hide the user's words or the anchors, but they may hide a document or a proposal that was
 * accepted. A warning about those joins `notices`, and waits for its place.
 */
export async function guardEdits(
  frame: Frame,
  { view: { slots }, hidden }: Applied,
  notices: Notices,
): Promise<Step<Notices>> {
  const { runtime } = frame
  if (hidden.size === 0 || runtime.policy.guard === 'off') return { value: notices, events: [] }
  const textsOf = ({ before, text, after }: Slot): string[] =>
    [before?.text ?? [], text ?? [], after.map(notice => notice.text)].flat()
  const hiding = {
    known: frame.known,
    knowsOrder: true,
    isHidden: (index: number) => hidden.has(index),
    // A stub's list of names would pass for a summary of any sentence that has them.
    summary: slots
      .filter((slot, index) => slot.before && hidden.has(index))
      .flatMap(textsOf)
      .join('\n'),
    inSight: () => slots.flatMap(textsOf),
    manual: [],
    book: EMPTY_BOOK,
  }
  const examined = await examine(hiding, frame)
  // A line that the user has since changed is not worth repeating the user's words for.
  const stands = ({ id }: Line): boolean =>
    !examined.links.needs.get(id)?.some(other => examined.fresh.every(line => line.id !== other))
  const lost = likeliestLosses(examined, []).filter(stands)
  const checked: PremisesChecked = { type: 'premises-checked', ...examined.report, lost: lost.length }
  const shown = slots.flatMap(({ after }) => after.map(({ text }) => text)).join('\n')
  const noticeOf = (lines: readonly Line[]): Notice => ({
    ...readerOf(frame),
    occasion: { after: 'prune', items: hidden.size },
    quotes: quotesOf(lines),
    leftOut: lost.filter(line => !lines.includes(line)).length,
    files: examined.files.filter(file => lost.length > 0 || !shown.includes(JSON.stringify(file))),
    hasGap: false,
  })
  const groups = fill(lost.slice(0, REPORTED), examined, limitsOf(noticeOf([]), [], runtime))
  const { notice } = fitted(groups, noticeOf, runtime)
  if (isEmpty(notice) || runtime.policy.guard !== 'warn')
    return { value: notices, events: checked.premises > 0 || checked.attempts.length > 0 ? [checked] : [] }
  const { id, original } = await runtime.warnings.write(notice, examined.hiddenText())
  return id && original
    ? { value: new Map(notices).set(id, undefined), events: [{ ...checked, warning: { text: id, original } }] }
    : { value: notices, events: [checked] }
}
