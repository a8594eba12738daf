import { addTo } from '../base/groups.js'
import { isPointer } from '../contract/events/session.js'
import type { Slot } from './view.js'

/** What the model can read at each place of a history. It is worked out from the slots, so it cannot disagree with them. */
export class Sight {
  readonly #slots: readonly Slot[]

  constructor(slots: readonly Slot[]) {
    this.#slots = slots
  }

  /** The key of the nearest result before `index` that has the same text and that a pointer may point to. */
  targetFor(index: number): string | undefined {
    for (let twin = this.#twinOf(index); twin !== undefined; twin = this.#twinOf(twin)) {
      const { known, decision, editedBy } = this.#slots[twin] as Slot
      if (!editedBy && !isPointer(decision)) return known.key
    }
    return undefined
  }

  /** For each shown result from `start` on that pointers stand for, the indexes of those pointers. */
  pointersFrom(start: number): Map<number, readonly number[]> {
    const later = new Map<string, number[]>()
    const pointers = new Map<number, readonly number[]>()
    for (let index = this.#slots.length - 1; index >= start; index--) {
      const {
        status,
        known: { result },
      } = this.#slots[index] as Slot
      if (result && status === 'pointer') addTo(later, result.digest, index)
      const own = result && status === 'shown' && later.get(result.digest)
      if (own) pointers.set(index, Object.freeze(own.toReversed()))
    }
    return pointers
  }

  #twinOf(index: number): number | undefined {
    return this.#slots[index]?.known.twin
  }
}
