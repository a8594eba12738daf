import type { HistoryEntry, HistoryInput, ShownArgument } from '../../core/kit.js'
import { isInSight, keepsLines, perItem, SUMMARY_OPENING } from '../../core/kit.js'
import { standingOf } from '../standing.js'
import type { Liveness, LivenessOptions, Use } from './liveness.js'
import { judgeArgument, judgeResult } from './liveness.js'
import type { Lines } from './parts.js'
import { tokensOfLines } from './parts.js'
import { FRAME_TOKENS, likelyArgumentStubTokens, likelyStubTokens } from './stubs.js'
import type { Timeline } from './timeline.js'

/** A result, some of its lines, or an argument of its call, that a stub could replace. */
export interface Candidate {
  /** The result's index. */
  readonly index: number
  readonly argument?: ShownArgument
  /** The lines that would stay. */
  readonly lines?: readonly Lines[]
  /** The index of the entry that would change. The cache is lost from there on. */
  readonly place: number
  /** Its own, or that of what points at it if that is needed more. */
  readonly liveness: Liveness
  readonly disuse: Use['disuse']
  /** It is a stub already, of which only the marker would stay. */
  readonly isBare?: true
  readonly saved: number
  /** The results that point at it, and so must leave with it. */
  readonly followers: readonly Candidate[]
}

export interface Candidates {
  /** Those that may leave now and are worth it, by their place. */
  readonly old: readonly Candidate[]
  /** The stubs that could give up their facts, oldest first. */
  readonly stubs: readonly Candidate[]
  /** Tokens that the newest results will add to them, once they are old. */
  readonly coming: number
}

/** A stub must save this share of a text, or the text is not worth losing. */
const LEAST_SAVING = 0.25
const NEED: readonly Liveness[] = ['dead', 'spent', 'live']

/** What could leave. Results from `firstRecent` on stay, and so does all that they point at. */
export function candidatesIn(
  input: HistoryInput,
  timeline: Timeline,
  firstRecent: number,
  options: LivenessOptions & { readonly previewChars: number },
): Candidates {
  const whole = new Map<number, Candidate>()
  const [old, stubs]: [Candidate[], Candidate[]] = [[], []]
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
    const followers = pointers.flatMap(pointer => whole.get(pointer) ?? [])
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
  // Newest first, since pointers come after their targets.
  for (const index of timeline.results.toReversed()) {
    const entry = input.entries[index] as HistoryEntry
    if (entry.locked || standingOf(entry)) continue
    const isPart = entry.stub !== undefined && keepsLines(entry.stub)
    if (
      entry.stub !== undefined &&
      !entry.stub.startsWith(SUMMARY_OPENING) &&
      entry.tokens > 2 * FRAME_TOKENS &&
      index < firstRecent
    )
      stubs.push({
        index,
        place: index,
        liveness: 'dead',
        disuse: 0,
        saved: entry.tokens - FRAME_TOKENS,
        followers: [],
        isBare: true,
      })
    if (canStub(entry) || isPart) {
      const { lines, ...use } = judgeResult(index, input, timeline, options)
      const saved = entry.tokens - likelyStubTokens(entry, use.liveness === 'dead' ? 0 : options.previewChars, true)
      const candidate = offer({ index, place: index, ...use, saved }, entry.tokens, entry.pointers)
      if (candidate) whole.set(index, candidate)
      if (lines && !isPart) {
        const rest = entry.tokens - likelyStubTokens(entry, 0, true) - tokensOfLines(entry, lines)
        offer(
          { index, lines, place: index, liveness: 'spent', disuse: use.disuse, saved: rest },
          entry.tokens,
          entry.pointers,
        )
      }
    }
    for (const argument of entry.arguments ?? []) {
      const use = judgeArgument(index, argument, input, timeline, options)
      const saved = argument.tokens - likelyArgumentStubTokens(entry, argument)
      offer({ index, argument, place: entry.call?.index ?? index, ...use, saved }, argument.tokens, argument.pointers)
    }
  }
  return { old: old.sort((a, b) => a.place - b.place), stubs: stubs.reverse(), coming }
}

export function isWorthIt(saved: number, tokens: number): boolean {
  return saved >= tokens * LEAST_SAVING
}

export function canStub(entry: HistoryEntry): boolean {
  return isInSight(entry) && isWellFormed(entry)
}

const isWellFormed = perItem(({ item }: HistoryEntry) => item.text.isWellFormed())

/** A batch that grows by candidates, each with all that must leave with it. Of two for one result, the whole one counts. */
export class Batch {
  readonly #members = new Map<string, Candidate>()
  saved = 0

  add(first: Candidate): void {
    const open = [first]
    for (const candidate of open) {
      const key = candidate.argument ? `${candidate.index} ${candidate.argument.field}` : `${candidate.index}`
      const earlier = this.#members.get(key)
      if (earlier && earlier.saved >= candidate.saved && !earlier.lines) continue
      if (earlier?.lines && candidate.lines) continue
      this.#members.set(key, candidate)
      this.saved += candidate.saved - (earlier?.saved ?? 0)
      for (const follower of candidate.followers) open.push(follower)
    }
  }

  get members(): Candidate[] {
    return [...this.#members.values()].sort((a, b) => a.place - b.place)
  }
}
