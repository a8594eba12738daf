import { splitLines } from '../base/text.js'
import type { ContentKind } from './classify.js'
import { classify } from './classify.js'
import { isEditable } from './editable.js'
import type { Envelope } from './envelope.js'
import { peel } from './envelope.js'
import { filesPrintedBy } from './shell.js'
import type { CallFacts } from './tool-call.js'
import { describeCall } from './tool-call.js'

/** The call that a result answers. `args` is parsed, or JSON. */
export interface Call {
  readonly tool: string
  readonly args?: unknown
}

/** A run of a document's lines that is one kind of content: from `from` up to but not including `to`. */
export interface Segment {
  readonly from: number
  readonly to: number
  readonly content: ContentKind
  /** It shows a file that people edit or apply. */
  readonly editable: boolean
}

/** A tool result taken apart. Rewrites, the pruner, the guard and recall all read it this way, so they number its lines alike. */
export class Document {
  readonly call: CallFacts
  readonly envelope: Envelope
  /** The envelope's body, split at line feeds. */
  readonly lines: readonly string[]
  #content: ContentKind | undefined

  constructor(text: string, { tool, args }: Call) {
    this.call = describeCall(tool, args)
    this.envelope = peel(text, this.call.isRead)
    this.lines = Object.freeze(splitLines(this.envelope.body))
  }

  /** What the body is, as a whole. */
  get content(): ContentKind {
    this.#content ??= classify(this.envelope.body, this.lines)
    return this.#content
  }

  /** The whole body is one segment. */
  segments(): [Segment] {
    const { call, envelope, content, lines } = this
    const readPath = envelope.path ?? (call.isRead ? call.path : undefined)
    const files = readPath === undefined ? filesPrintedBy(call.command ?? envelope.command ?? '') : [readPath]
    // A numbered view of a file whose name we do not know is judged by its content alone.
    const named = files.length === 0 && envelope.numbered ? ['file'] : files
    return [
      { from: 0, to: lines.length, content, editable: named.some(file => isEditable(file, content, envelope.body)) },
    ]
  }
}
