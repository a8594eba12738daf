import { addTo } from '../base/groups.js'
import { readMarkerId } from '../base/marker.js'
import { digestOf } from '../base/text.js'
import type { RewriteFacts } from '../contract/events/session.js'
import { pointsElsewhere } from '../contract/events/session.js'
import { measuresHistory } from '../contract/policy.js'
import type { Source, Sources } from '../contract/strategies/composer.js'
import type { Keeping } from '../state/withheld.js'
import { whyWithheld } from '../state/withheld.js'
import { labelOf } from './call-label.js'
import type { Conversation } from './conversation.js'
import { placeOfCall } from './known.js'
import type { LineIndex, Text } from './line-index.js'
import type { Slot } from './view.js'
import { isStubbed } from './view.js'

/** A line that many texts hold is looked for only in the newest of those that have not left. */
const MOST_TEXTS_TRIED = 48
const MOST_PLACES = 6

/** The index of an item, or that of a result with the name of an argument of its call. */
type Target = number | `${number} ${string}`

/** What the model can read at each place of a history. It is worked out from the slots, so it cannot disagree with them. */
export class Sight {
  readonly #slots: readonly Slot[]
  readonly #conversation: Conversation

  constructor(slots: readonly Slot[], conversation: Conversation) {
    this.#slots = slots
    this.#conversation = conversation
  }

  /** The nearest result before `index` that has the same text and that a pointer may point to. */
  twinOf(index: number): Slot | undefined {
    for (let twin = this.#slots[index]?.known.twin; twin !== undefined; twin = this.#slots[twin]?.known.twin) {
      const slot = this.#slots[twin] as Slot
      if (!slot.editedBy && !pointsElsewhere(slot.decision)) return slot
    }
    return undefined
  }

  /** What a result at `index` may point into. A result that is withheld is left out, since its call's words would be stored. */
  sourcesFor(index: number, keeping: Keeping): Sources {
    const isWithheld = ({ known: { key, result }, decision }: Slot): boolean =>
      whyWithheld({ key, result, decision }, keeping) !== undefined
    // Where edits are only measured, what would have left is no target either.
    const wouldBeGone = ({ known: { key, call }, field }: Text): boolean =>
      measuresHistory(keeping.runtime.policy) &&
      (field === undefined
        ? keeping.state.measured.has(key)
        : keeping.state.measured
            .get(this.#slots[call?.index ?? -1]?.known.key ?? '')
            ?.some(edit => edit.argument?.field === field) === true)
    const made = new Map<Text, Source | undefined>()
    const lines = (): LineIndex => this.#conversation.lines(index + 1)
    const sourceOf = (text: Text): Source | undefined => {
      const slot = this.#slots[text.index]
      if (!made.has(text))
        made.set(
          text,
          slot?.known === text.known && !isWithheld(slot) && !wouldBeGone(text) ? this.#source(text, index) : undefined,
        )
      return made.get(text)
    }
    const hasLeft = ({ index: at, field }: Text): boolean =>
      field === undefined && this.#slots[at]?.editedBy !== undefined
    let noted: LineIndex | undefined
    return {
      get editsByLine(): boolean {
        return lines().editsByLineBefore(index)
      },
      get: (key, field) => {
        const text = lines()
          .textsAt(this.#conversation.indexOf(key) ?? -1)
          .find(each => each.field === field)
        return text && sourceOf(text)
      },
      placesOf(line) {
        if (!noted) {
          noted = lines()
          noted.note(hasLeft)
        }
        let left = MOST_TEXTS_TRIED
        const found: ReturnType<Sources['placesOf']> = []
        for (const { text, row } of noted.placesOf(line)) {
          if (text.index > index || hasLeft(text)) continue
          const source = sourceOf(text)
          if (source?.shows(row) && source.rows[row]?.text === line) found.push({ source, row })
          if (found.length === MOST_PLACES || --left === 0) break
        }
        return found
      },
    }
  }

  /** For each item or argument from `start` on that pointers need, the indexes of those pointers. */
  pointersFrom(start: number): Map<Target, readonly number[]> {
    const unnamed = new Map<string, number[]>()
    const pointers = new Map<Target, number[]>()
    for (let index = this.#slots.length - 1; index >= start; index--) {
      const { status, editedBy, decision, known } = this.#slots[index] as Slot
      if (!known.result || editedBy) continue
      if (status === 'shown')
        for (const pointer of unnamed.get(known.result.digest) ?? []) addTo(pointers, index, pointer)
      if (decision?.type !== 'result-rewritten') continue
      if (status === 'pointer' && !decision.pointsTo) addTo(unnamed, known.result.digest, index)
      for (const needed of new Set(this.#neededBy(decision, index))) addTo(pointers, needed, index)
    }
    return new Map([...pointers].map(([index, own]) => [index, Object.freeze(own.sort((a, b) => a - b))]))
  }

  /** The targets of a result's pointers, and the calls by which a reader counts back to them. */
  #neededBy({ pointsTo = [] }: RewriteFacts, index: number): Target[] {
    const lines = pointsTo.length > 0 ? this.#conversation.lines(index + 1) : undefined
    return pointsTo.flatMap(({ key, field }): Target[] => {
      const text = lines?.textsAt(this.#conversation.indexOf(key) ?? -1)[0]
      if (!lines || !text) return []
      const calls = [text.index, ...lines.alike(text.label, text.index, index)].flatMap(
        at => this.#slots[at]?.known.call?.index ?? [],
      )
      return [field === undefined ? text.index : (`${text.index} ${field}` as const), ...calls]
    })
  }

  /** A call with that label was made beside the one that `index` answers, and its result comes later. A reader might count it. */
  #hasLookAlikeToCome(label: string, index: number): boolean {
    const own = this.#slots[index]?.known.call
    const calls = own ? (this.#slots[own.index]?.known.item.calls ?? []) : []
    if (!own || calls.length < 2) return false
    const answered = this.#conversation.lines(index + 1).alike(label, own.index, index + 1).length
    return calls.filter(call => labelOf(call) === label).length > answered
  }

  #source(text: Text, index: number): Source | undefined {
    const { field, label, known } = text
    const { decision, editedBy } = this.#slots[text.index] as Slot
    const hasCall = (at: number): boolean => this.#slots[this.#slots[at]?.known.call?.index ?? at]?.text !== undefined
    if (field === undefined ? text.index >= index || editedBy : text.index > index || !hasCall(text.index))
      return undefined
    const caller = known.call && (this.#slots[known.call.index] as Slot)
    if (field !== undefined && caller && isStubbed(caller, placeOfCall(caller.known.item, known.call), field))
      return undefined
    const between = this.#conversation
      .lines(index + 1)
      .alike(label, text.index, index)
      .filter(hasCall).length
    const back = text.index === index ? 0 : between + 1
    const rewrite = field === undefined && decision?.type !== 'result-passed' ? decision : undefined
    const isCountable = back === 0 || !this.#hasLookAlikeToCome(label, index)
    const marker = rewrite?.type === 'result-rewritten' && (back > 1 || !isCountable) ? rewrite.original : undefined
    if (!isCountable && marker === undefined) return undefined
    // A result that came with a marker is a rewrite of ours, which the host kept: its lines may be pointers.
    const isOurs = field === undefined && readMarkerId(known.item.text.slice(0, 500)) !== undefined
    const shown = isOurs ? [] : rewrite && (rewrite.shown ?? [])
    return {
      key: known.key,
      name: { call: label, back, ...(field !== undefined && { field }), ...(marker !== undefined && { marker }) },
      get rows() {
        return text.rows
      },
      isRewritten: rewrite !== undefined,
      version: digestOf(JSON.stringify([label, back, marker, shown])).slice(0, 8),
      shows: row => shown?.some(([from, to]) => row >= from && row < to) ?? (row >= 0 && row < text.rows.length),
    }
  }
}
