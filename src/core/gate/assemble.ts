import type { Locale } from '../base/locale.js'
import type { Codec } from '../content/codecs/codecs.js'
import { CODECS } from '../content/codecs/codecs.js'
import { decodeWith, expand, partHeading, writeLosslessForm } from '../content/codecs/lossless-form.js'
import { renumber, thin } from '../content/codecs/thinned.js'
import type { Document } from '../content/document.js'
import { innerTail, wrap } from '../content/envelope.js'
import { looksLikeOurs } from '../content/our-lines.js'
import type { Lines } from '../content/split.js'
import type { Run } from '../contract/strategies/composer.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { Layout, Piece } from './layout.js'
import { isWordForWord } from './layout.js'
import { POINTER_OPENING, runText } from './pointers.js'
import { render } from './render.js'

/** The lines of a document that one admitted proposal stands for. */
export interface Part extends Lines {
  readonly input: EntryInput
  readonly layout: Layout
}

/** All that is done to one result. Lines in no part and no run stay as they are, but for their numbers. */
export interface Composition {
  readonly document: Document
  readonly locale: Locale
  readonly parts: readonly Part[]
  readonly runs: readonly Run[]
  readonly every: number | undefined
}

/** A stretch of the rewrite. `codec` names its form if it can be decoded, and `decoded` is what that must give. */
interface Block {
  readonly text: string
  readonly codec?: string
  readonly decoded?: string
}

/** For each row, 1 if the rewrite shows it word for word. */
export function shownRows({ document, parts, runs }: Composition): Uint8Array {
  const { bare } = document
  const shown = new Uint8Array(bare.length).fill(1)
  for (const { from, to, layout, input } of parts) {
    shown.fill(0, from, to)
    for (const piece of layout.pieces)
      if (isWordForWord(piece, layout, input))
        shown[from + piece.from] = Number(bare[from + piece.from] === input.lines[piece.from])
  }
  for (const { from, to } of runs) shown.fill(0, from, to)
  return shown
}

/** The text for the model. Nothing if the result's own lines could be taken for ours, or if it would not decode. */
export function assemble(composition: Composition, marker: string): string | undefined {
  const { document, locale, parts, runs } = composition
  const { envelope, written } = document
  const pointers = new Map(
    runs.map((run, nth) => [run.from, { ...run, text: runText(run, runs[nth - 1], document.rows, locale) }]),
  )
  const blocks: Block[] = []
  let next = 0
  for (const part of [...parts, undefined]) {
    const open = { from: next, to: part?.from ?? written.length }
    // The gutters of a view that one part stands for have gone with it.
    if (open.to > open.from && !(envelope.numbered && parts.length > 0)) {
      const lines = written.slice(open.from, open.to)
      if (lines.some(line => line.startsWith(POINTER_OPENING) || (parts.length > 0 && looksLikeOurs(line))))
        return undefined
      blocks.push(openBlock(open, composition, pointers))
    }
    if (part) blocks.push(partBlock(part, pointers, part.to - part.from < document.lines.length))
    next = part?.to ?? next
  }
  const ending = envelope.written.endsWith('\n') && parts.at(-1)?.to !== document.lines.length ? '\n' : ''
  const [first] = blocks as [Block]
  const framed = ({ text, codec }: Block): string => (codec ? `${partHeading(codec, text, locale)}\n${text}` : text)
  const joined = blocks.map(framed).join('\n')
  if (runs.length > 0 || blocks.some(block => block.decoded === undefined))
    return wrap(envelope, `${marker}\n${joined}${ending}`)
  const finalFeed = envelope.written.endsWith('\n') ? '\n' : ''
  const [name, text] = blocks.length === 1 && first.codec ? [first.codec, first.text] : ['parts/1', joined]
  const form = writeLosslessForm(name, text + finalFeed, innerTail(envelope), locale)
  const whole = wrap(envelope, `${marker}\n${form}`)
  return decodes(whole, wrap(envelope, blocks.map(block => block.decoded).join('\n') + finalFeed)) ? whole : undefined
}

type Pointers = ReadonlyMap<number, Run & { readonly text: string }>

function openBlock({ from, to }: Lines, { document, every, runs, locale }: Composition, pointers: Pointers): Block {
  const lines = document.written.slice(from, to)
  const decoded = lines.join('\n')
  const afterRun = new Set(runs.map(run => run.to))
  const isNumbered = (number: number, index: number): boolean =>
    number % (every ?? 1) === 0 || afterRun.has(from + index)
  const thinned = every === undefined ? lines : thin(lines, document.isView, isNumbered)
  const form =
    thinned.some((line, index) => line !== lines[index]) && renumber(thinned.join('\n')) === decoded ? thinned : lines
  const shown: string[] = []
  let isThinned = false
  for (let row = from; row < to; ) {
    const pointer = pointers.get(row)
    shown.push(pointer?.text ?? (form[row - from] as string))
    isThinned ||= !pointer && form[row - from] !== lines[row - from]
    row = pointer?.to ?? row + 1
  }
  const text = shown.join('\n')
  if (!isThinned) return { text, decoded }
  return runs.length === 0
    ? { text, decoded, codec: 'lines/1' }
    : { text: `[${(CODECS.get('lines/1') as Codec).legend(text, locale)}]\n${text}` }
}

function partBlock({ from, input, layout }: Part, pointers: Pointers, isOneOfSeveral: boolean): Block {
  const [first] = layout.pieces
  if (first?.as === 'coded') {
    const text = first.kind === 'exact' && input.text.endsWith('\n') ? first.text.replace(/\n$/, '') : first.text
    return { text, codec: first.codec, decoded: decodeWith(first.codec, text) }
  }
  let next = 0
  const pieces = layout.pieces.flatMap((piece): Piece[] => {
    const pointer = pointers.get(from + piece.from)
    if (pointer) next = pointer.to - from
    return pointer ? [{ from: piece.from, to: next, as: 'run', text: pointer.text }] : piece.from < next ? [] : [piece]
  })
  return { text: render({ ...layout, pieces, isOneOfSeveral }, input, '') }
}

function decodes(text: string, original: string): boolean {
  try {
    return expand(text) === original
  } catch {
    return false
  }
}
