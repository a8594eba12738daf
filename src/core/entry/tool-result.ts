import type { Locale } from '../base/locale.js'
import { digestOf, splitLines } from '../base/text.js'
import { classify } from '../content/classify.js'
import { isEditable } from '../content/editable.js'
import { peel } from '../content/envelope.js'
import { filesPrintedBy } from '../content/shell.js'
import { describeCall } from '../content/tool-call.js'
import type { ToolResult } from '../contract/result.js'
import type { Subject } from '../gate/gate.js'

/** A result with its identity in the session. */
export interface KeyedResult {
  readonly key: string
  readonly digest: string
  readonly text: string
  readonly tool: string
  readonly args: unknown
}

/** `identity` is what sets the result apart from others with the same text. */
export function keyed({ text, tool = '', args }: ToolResult, identity: string): KeyedResult {
  const digest = digestOf(text)
  return { key: digestOf(`${identity}\n${digest}`).slice(0, 16), digest, text, tool, args }
}

export interface Examined extends Subject {
  /** It shows a file that people edit or apply. */
  readonly editable: boolean
}

/** Peels a result and works out what is inside. */
export function examine({ text, tool, args }: KeyedResult, locale: Locale, identicalTo: string | undefined): Examined {
  const call = describeCall(tool, args)
  const envelope = peel(text, call.isRead)
  const lines = Object.freeze(splitLines(envelope.body))
  const content = classify(envelope.body, lines)
  const readPath = envelope.path ?? (call.isRead ? call.path : undefined)
  const files = readPath === undefined ? filesPrintedBy(call.command ?? envelope.command ?? '') : [readPath]
  const input = Object.freeze({
    text: envelope.body,
    lines,
    firstLine: envelope.firstLine,
    content,
    partial: envelope.partial || (call.isRead && call.isWindow),
    tool,
    locale,
    ...(identicalTo !== undefined && { identicalTo }),
  })
  // A numbered view of a file whose name we do not know is judged by its content alone.
  const named = files.length === 0 && envelope.numbered ? ['file'] : files
  return { input, envelope, editable: named.some(file => isEditable(file, content, envelope.body)) }
}
