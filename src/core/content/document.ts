import { splitLines } from '../base/text.js'
import type { ContentKind } from './classify.js'
import { classify } from './classify.js'
import { isEditable } from './editable.js'
import type { Envelope } from './envelope.js'
import { peel } from './envelope.js'
import { gutterOf, guttersOf, hasGutters } from './gutters.js'
import type { Segment } from './segments.js'
import { segmentsOf } from './segments.js'
import { stepsOf } from './shell.js'
import type { CallFacts } from './tool-call.js'
import { describeCall } from './tool-call.js'

/** The call that a result answers. `args` is parsed, or JSON. */
export interface Call {
  readonly tool: string
  readonly args?: unknown
}

/** A line without its gutter, and the number that stood there. */
export interface Row {
  /** The line. */
  readonly text: string
  /** Its number, if the result shows one. */
  readonly number?: number
}

const NUMBERING = /\b(?:nl |cat +(?:-\w*[nb]|--number))/

const BLANK_ROW: Row = Object.freeze({ text: '' })
const unnumbered = (text: string): Row => (text === '' ? BLANK_ROW : Object.freeze({ text }))

/** A tool result taken apart. Rewrites, the pruner, the guard and recall all read it this way, so they number its lines alike. */
export class Document {
  readonly call: CallFacts
  readonly envelope: Envelope
  #lines: readonly string[] | undefined
  #content: ContentKind | undefined
  #written: readonly string[] | undefined
  #hasNumbers: boolean | undefined
  #rows: readonly Row[] | undefined

  constructor(text: string, { tool, args }: Call) {
    this.call = describeCall(tool, args)
    this.envelope = peel(text, this.call.isRead)
  }

  /** The envelope's body, split at line feeds. */
  get lines(): readonly string[] {
    this.#lines ??= Object.freeze(splitLines(this.envelope.body))
    return this.#lines
  }

  /** What the body is, as a whole. */
  get content(): ContentKind {
    this.#content ??= classify(this.envelope.body, this.lines)
    return this.#content
  }

  /** It shows a file, so that numbers before its lines are no data. */
  get isView(): boolean {
    return this.call.isRead || this.envelope.path !== undefined
  }

  /** The lines as the host wrote them, gutters included. */
  get written(): readonly string[] {
    this.#written ??= this.envelope.numbered ? splitLines(this.envelope.written) : this.lines
    return this.#written
  }

  /** A row for each written line. Gutters come off also where only stretches of the text are numbered. */
  get rows(): readonly Row[] {
    // Composers get them, and pointers are checked against them.
    this.#rows ??= Object.freeze(this.#readRows())
    return this.#rows
  }

  /** The text of each row. Most often that needs no rows. */
  get bare(): readonly string[] {
    return this.hasNumbers ? (this.#rows ?? this.#readRows()).map(({ text }) => text) : this.written
  }

  /** Some row has a number. */
  get hasNumbers(): boolean {
    const { call, envelope, lines, written, isView } = this
    const command = call.command ?? envelope.command
    // Numbers may be the file's own, as the keys of a table are. A host numbers a view from its first line on.
    const mayHave = isView
      ? !/\.tsv$/i.test(envelope.path ?? call.path ?? '') &&
        (envelope.numbered || gutterOf(written[0] ?? '') !== undefined)
      : command === undefined || NUMBERING.test(command)
    this.#hasNumbers ??= mayHave && (envelope.numbered || hasGutters(lines, isView))
    return this.#hasNumbers
  }

  #readRows(): Row[] {
    const { envelope, lines, written, isView } = this
    if (!this.hasNumbers) return written.map(unnumbered)
    if (envelope.numbered)
      return written.map((_, index) => Object.freeze({ text: lines[index] ?? '', number: envelope.firstLine + index }))
    return guttersOf(lines, isView).map((gutter, index) => {
      const line = lines[index] as string
      return gutter ? Object.freeze({ text: line.slice(gutter.length), number: gutter.number }) : unnumbered(line)
    })
  }

  /** The parts of a command's output. A file's view is one segment. */
  segments(): Segment[] {
    const { call, envelope, content, lines } = this
    const steps = stepsOf(call.command ?? envelope.command ?? '')
    const readPath = envelope.path ?? (call.isRead ? call.path : undefined)
    if (readPath === undefined && !envelope.numbered && !call.isSearch)
      return segmentsOf({ lines, content, steps, seams: envelope.seams })
    const files = readPath === undefined ? steps.flatMap(step => step.files) : [readPath]
    // A numbered view of a file whose name we do not know is judged by its content alone.
    const named = files.length === 0 && envelope.numbered ? ['file'] : files
    const editable = named.some(file => isEditable(file, content, envelope.body))
    const isPicked = call.isSearch && content === 'log'
    return [{ from: 0, to: lines.length, content: isPicked ? 'listing' : content, editable, mayRunOn: false }]
  }
}
