import type { HistoryEntry, HistoryInput } from '../../core/kit.js'
import { isInSight, keepsLines, perItem, SUMMARY_OPENING } from '../../core/kit.js'
import { standingOf } from '../standing.js'
import type { Candidate } from './candidate.js'
import type { Liveness, LivenessOptions } from './liveness.js'
import { judgeArgument, judgeResult } from './liveness.js'
import { tokensOfLines } from './parts.js'
import { FRAME_TOKENS, likelyArgumentStubTokens, likelyStubTokens, previewSize } from './stubs.js'
import type { Timeline } from './timeline.js'

export interface Candidates {
  /** Those that may leave now and are worth it, by their place. */
  readonly old: readonly Candidate[]
  /** The stubs that could give up their facts, oldest first. */
  stubs(): readonly Candidate[]
  /** Tokens that the newest results will add to them, once they are old. */
  readonly coming: number
}

/** A stub must save this share of a text, or the text is not worth losing. */
const LEAST_SAVING = 0.25
const NEED: readonly Liveness[] = ['dead', 'spent', 'live']

/** By index, the entries that offer nothing by themselves. Most of a long history is such, and is passed over unread. */
const finishedIn = new WeakMap<Timeline, (HistoryEntry | undefined)[]>()

/** What could leave. Results from `firstRecent` on stay, and so does all that they point at. What is `planned` is another strategy's. */
export function candidatesIn(
  input: HistoryInput,
  timeline: Timeline,
  firstRecent: number,
  planned: ReadonlySet<number>,
  options: LivenessOptions & { readonly previewChars: number },
): Candidates {
  const whole = new Map<number, Candidate | undefined>()
  const old: Candidate[] = []
  let coming = 0
  const offer = (
    own: Omit<Candidate, 'followers'>,
    tokens: number,
    pointers: readonly number[],
  ): Candidate | undefined => {
    const saves = isWorthIt(own.saved, tokens)
    if (own.index >= firstRecent) {
      if (saves && own.liveness !== 'live') coming += own.saved
      return undefined
    }
    if (pointers.length === 0) {
      const alone = Object.assign(own, { followers: [] })
      if (saves) old.push(alone)
      return alone
    }
    const followers = pointers.flatMap(pointer => followerAt(pointer) ?? [])
    if (followers.length < pointers.length) return undefined
    const all = [own, ...followers]
    const liveness = NEED.findLast(need => all.some(each => each.liveness === need)) as Liveness
    const candidate = {
      ...own,
      liveness,
      disuse: all.reduce((least, { disuse }) => Math.min(least, disuse), Infinity),
      followers,
    }
    if (saves) old.push(candidate)
    return candidate
  }
  const offerResult = (index: number, entry: HistoryEntry): Candidate | undefined => {
    const { lines, liveness, disuse } = judgeResult(index, input, timeline, options)
    const saved = entry.tokens - likelyStubTokens(entry, previewSize(entry, liveness, options.previewChars), true)
    const candidate = offer({ index, place: index, liveness, disuse, saved }, entry.tokens, entry.pointers)
    whole.set(index, candidate)
    if (lines && entry.stub === undefined) {
      const rest = entry.tokens - likelyStubTokens(entry, 0, true) - tokensOfLines(entry, lines)
      offer({ index, lines, place: index, liveness: 'spent', disuse, saved: rest }, entry.tokens, entry.pointers)
    }
    return candidate
  }
  const isFree = (index: number, entry: HistoryEntry): boolean =>
    !entry.locked && !planned.has(index) && !standingOf(entry)
  const mayLeave = (entry: HistoryEntry): boolean =>
    entry.stub === undefined ? canStub(entry) : keepsLines(entry.stub)
  const followerAt = (index: number): Candidate | undefined => {
    const entry = input.entries[index] as HistoryEntry
    return whole.has(index) || !mayLeave(entry) || !isFree(index, entry) ? whole.get(index) : offerResult(index, entry)
  }
  const finished = finishedIn.get(timeline) ?? []
  while (finished.length < input.entries.length) finished.push(undefined)
  finishedIn.set(timeline, finished)
  // Newest first, since pointers come after their targets.
  for (let nth = timeline.results.length - 1; nth >= 0; nth--) {
    const index = timeline.results[nth] as number
    const entry = input.entries[index] as HistoryEntry
    if (finished[index] === entry) continue
    // A result that is no longer than a stub leaves only with what it points at, and is judged then.
    const isWorthJudging = entry.tokens > FRAME_TOKENS && mayLeave(entry)
    if (!isWorthJudging && !entry.arguments) finished[index] = entry
    if (finished[index] === entry || !isFree(index, entry)) continue
    if (isWorthJudging) offerResult(index, entry)
    for (const argument of entry.arguments ?? []) {
      const use = judgeArgument(index, argument, input, timeline, options)
      const saved = argument.tokens - likelyArgumentStubTokens(entry, argument)
      offer({ index, argument, place: entry.call?.index ?? index, ...use, saved }, argument.tokens, argument.pointers)
    }
  }
  const stubs = (): Candidate[] =>
    timeline.results.flatMap(index => {
      const entry = input.entries[index] as HistoryEntry
      return index < firstRecent && hasFacts(entry) && isFree(index, entry) ? bare(index, entry) : []
    })
  return { old: old.sort((a, b) => a.place - b.place), stubs, coming }
}

function hasFacts({ stub, tokens }: HistoryEntry): boolean {
  return stub !== undefined && !stub.startsWith(SUMMARY_OPENING) && tokens > 2 * FRAME_TOKENS
}

function bare(index: number, { tokens }: HistoryEntry): Candidate {
  return { index, place: index, liveness: 'dead', disuse: 0, saved: tokens - FRAME_TOKENS, followers: [], isBare: true }
}

export function isWorthIt(saved: number, tokens: number): boolean {
  return saved >= tokens * LEAST_SAVING
}

export function canStub(entry: HistoryEntry): boolean {
  return isInSight(entry) && isWellFormed(entry)
}

const isWellFormed = perItem(({ item }: HistoryEntry) => item.text.isWellFormed())
