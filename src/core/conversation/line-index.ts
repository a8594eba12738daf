import { addTo } from '../base/groups.js'
import type { Row } from '../content/document.js'
import { editsByLine, longArguments } from '../content/tool-call.js'
import { MOST_POINTED_CHARS } from '../contract/strategies/composer.js'
import { labelOf } from './call-label.js'
import type { Known } from './known.js'

/** A result, or one long argument of its call. */
export interface Text {
  /** The result's place in the history. */
  readonly index: number
  readonly known: Known
  readonly field: string | undefined
  readonly rows: readonly Row[]
  /** The call in a few words. Calls with the same words are told apart by counting. */
  readonly label: string
}

/** Shorter lines are too common to start from. A run takes them in as it grows. */
const LEAST_LINE_CHARS = 16

/** Where each line of a conversation stands. It learns a result when first asked, so a look-up costs the same however long the past. */
export class LineIndex {
  readonly #texts: Text[][] = []
  readonly #places = new Map<string, { text: Text; row: number }[]>()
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
      for (const text of texts) this.#note(text)
    }
  }

  textsAt(index: number): readonly Text[] {
    return this.#texts[index] ?? []
  }

  /** The first row of each text that holds the line, in the order of the history. */
  placesOf(line: string): readonly { text: Text; row: number }[] {
    return this.#places.get(line) ?? []
  }

  /** The results after `from` and before `to` whose calls have that label. */
  alike(label: string, from: number, to: number): number[] {
    const all = this.#byLabel.get(label) ?? []
    return all.slice(all.findLastIndex(index => index <= from) + 1, all.findLastIndex(index => index < to) + 1)
  }

  editsByLineBefore(index: number): boolean {
    return this.#firstEditByLine < index
  }

  #note(text: Text): void {
    if (text.field === undefined && text.known.item.text.length > MOST_POINTED_CHARS) return
    for (const [row, { text: line }] of text.rows.entries())
      if (line.length >= LEAST_LINE_CHARS && this.#places.get(line)?.at(-1)?.text !== text)
        addTo(this.#places, line, { text, row })
  }
}

function textsOf(known: Known, index: number): Text[] {
  const { result, call } = known
  if (!result) return []
  const label = labelOf(call)
  const given = (call ? longArguments(call.args) : []).map(([field, text]): Text => {
    return { index, known, field, label, rows: text.split('\n').map(line => ({ text: line })) }
  })
  let rows: readonly Row[] | undefined
  return [
    ...given,
    {
      index,
      known,
      field: undefined,
      label,
      get rows() {
        rows ??= result.document().rows
        return rows
      },
    },
  ]
}
