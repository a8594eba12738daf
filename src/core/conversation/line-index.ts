import { addTo } from '../base/groups.js'
import type { Document, Row } from '../content/document.js'
import { editsByLine, longArguments } from '../content/tool-call.js'
import { MOST_POINTED_CHARS } from '../contract/strategies/composer.js'
import { labelOf } from './call-label.js'
import type { Known } from './known.js'
import { LinePlaces } from './line-places.js'

/** A result, or one long argument of its call. */
export interface Text {
  /** The result's place in the history. */
  readonly index: number
  readonly known: Known
  readonly field: string | undefined
  readonly rows: readonly Row[]
  /** The text of each row, or of none if it is too long to be pointed into. */
  lines(): readonly string[]
  /** The call in a few words. Calls with the same words are told apart by counting. */
  readonly label: string
}

/** Shorter lines are too common to start from. A run takes them in as it grows. */
const LEAST_LINE_CHARS = 16
/** The lines are noted anew once so many more of their texts have left than have stayed. */
const MOST_SURPLUS = 20

/** Where each line of a conversation stands. It learns a result when first asked, so a look-up costs the same however long the past. */
export class LineIndex {
  readonly #texts: Text[][] = []
  readonly #all: Text[] = []
  /** For each of those that a look-up has met, whether its lines are in `#places`. */
  #isNoted: boolean[] = []
  #places = new LinePlaces()
  readonly #byLabel = new Map<string, number[]>()
  #firstEditByLine = Infinity

  /** Learns the items up to but not including `end`. */
  learn(known: readonly Known[], end: number): void {
    for (let index = this.#texts.length; index < Math.min(end, known.length); index++) {
      const each = known[index] as Known
      if (each.item.calls?.some(editsByLine)) this.#firstEditByLine = Math.min(this.#firstEditByLine, index)
      const texts = textsOf(each, index)
      this.#texts.push(texts)
      if (each.result) addTo(this.#byLabel, labelOf(each.call), index)
      this.#all.push(...texts)
    }
  }

  textsAt(index: number): readonly Text[] {
    return this.#texts[index] ?? []
  }

  /** Readies `placesOf` for all texts but those that have left. Most of a long history has, and is not read. */
  note(hasLeft: (text: Text) => boolean): void {
    let [balance, hasReturned] = [0, false]
    this.#isNoted.forEach((isNoted, nth) => {
      const isGone = hasLeft(this.#all[nth] as Text)
      if (isNoted) balance += isGone ? 1 : -1
      else hasReturned ||= !isGone
    })
    if (hasReturned || balance > MOST_SURPLUS) [this.#isNoted, this.#places] = [[], new LinePlaces()]
    for (const text of this.#all.slice(this.#isNoted.length)) {
      const isGone = hasLeft(text)
      if (!isGone) this.#noteLines(text.lines(), this.#isNoted.length)
      this.#isNoted.push(!isGone)
    }
  }

  /** The first row of each text that seems to hold the line, the newest first. The caller has to look. */
  *placesOf(line: string): Generator<{ text: Text; row: number }> {
    if (line.length < LEAST_LINE_CHARS) return
    for (const [nth, row] of this.#places.of(line)) yield { text: this.#all[nth] as Text, row }
  }

  /** The results after `from` and before `to` whose calls have that label. */
  alike(label: string, from: number, to: number): number[] {
    const all = this.#byLabel.get(label) ?? []
    return all.slice(all.findLastIndex(index => index <= from) + 1, all.findLastIndex(index => index < to) + 1)
  }

  editsByLineBefore(index: number): boolean {
    return this.#firstEditByLine < index
  }

  #noteLines(lines: readonly string[], nth: number): void {
    for (let row = 0; row < lines.length; row++) {
      const line = lines[row] as string
      if (line.length >= LEAST_LINE_CHARS) this.#places.note(line, nth, row)
    }
  }
}

function textsOf(known: Known, index: number): Text[] {
  const { result, call } = known
  if (!result) return []
  const label = labelOf(call)
  const textOf = (field: string | undefined, { length }: string, read: () => Pick<Document, 'rows' | 'bare'>): Text => {
    let rows: readonly Row[] | undefined
    return {
      index,
      known,
      field,
      label,
      lines: () => (length > MOST_POINTED_CHARS ? [] : read().bare),
      get rows() {
        rows ??= read().rows
        return rows
      },
    }
  }
  const given = (call ? longArguments(call.args) : []).map(([field, text]) => textOf(field, text, () => linesOf(text)))
  return [...given, textOf(undefined, result.text, result.document)]
}

function linesOf(argument: string): Pick<Document, 'rows' | 'bare'> {
  const bare = argument.split('\n')
  return { bare, rows: bare.map(text => ({ text })) }
}
