import type { Locale } from '../base/locale.js'
import { digestOf } from '../base/text.js'
import { Document } from '../content/document.js'
import type { ToolResult } from '../contract/result.js'
import type { Subject } from '../gate/gate.js'

/** A result with its identity in the session. */
export interface KeyedResult {
  readonly key: string
  readonly digest: string
  readonly text: string
  readonly tool: string
  document(): Document
}

/** `identity` is what sets the result apart from others with the same text. */
export function keyed({ text, tool = '', args }: ToolResult, identity: string): KeyedResult {
  const digest = digestOf(text)
  return {
    key: digestOf(`${identity}\n${digest}`).slice(0, 16),
    digest,
    text,
    tool,
    document: () => new Document(text, { tool, args }),
  }
}

export interface Examined extends Subject {
  /** It shows a file that people edit or apply. */
  readonly editable: boolean
}

/** A result's one segment, as strategies and the gate get it. */
export function examine(result: KeyedResult, locale: Locale, identicalTo: string | undefined): Examined {
  const document = result.document()
  const { call, envelope, lines } = document
  const [{ content, editable }] = document.segments()
  const input = Object.freeze({
    text: envelope.body,
    lines,
    firstLine: envelope.firstLine,
    content,
    partial: envelope.partial || (call.isRead && call.isWindow),
    tool: result.tool,
    locale,
    ...(identicalTo !== undefined && { identicalTo }),
  })
  return { input, envelope, editable }
}
