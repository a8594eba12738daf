import type { ShownArgument } from '../../core/kit.js'
import type { Liveness, Use } from './liveness.js'
import type { Lines } from './parts.js'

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
