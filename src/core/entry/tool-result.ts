import type { Locale } from '../base/locale.js'
import { digestOf } from '../base/text.js'
import type { Call } from '../content/document.js'
import { Document } from '../content/document.js'
import type { Segment } from '../content/segments.js'
import type { EntryDecision } from '../contract/events/session.js'
import type { ToolResult } from '../contract/result.js'
import type { Subject } from '../gate/gate.js'
import type { Circumstances } from './circumstances.js'

/** A result with its identity in the session. */
export interface KeyedResult {
  readonly key: string
  readonly digest: string
  readonly text: string
  readonly tool: string
  readonly args: Call['args']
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
    args,
    document: () => new Document(text, { tool, args }),
  }
}

export interface Examined extends Subject {
  /** It shows a file that people edit or apply. */
  readonly editable: boolean
}

/** A whole result, as strategies and the gate get it. Taken as one, output of several kinds is of no kind. */
export function examine(
  { tool }: KeyedResult,
  document: Document,
  segments: readonly Segment[],
  { locale, twin, sources }: Pick<Circumstances, 'locale' | 'twin' | 'sources'>,
): Examined {
  const { call, envelope, lines } = document
  const [only] = segments.length === 1 ? segments : []
  const editable = segments.some(segment => segment.editable)
  // The exact text of a file must be in sight, and not a table or an excerpt of it.
  const name =
    twin && (!editable || showsAll(twin.decision, document)) ? (sources?.get(twin.key)?.name ?? twin.name) : undefined
  const input = Object.freeze({
    text: envelope.body,
    lines,
    firstLine: envelope.firstLine,
    content: only?.content ?? 'prose',
    partial: envelope.partial || (call.isRead && call.isWindow) || (only?.content === 'diff' && only.mayRunOn),
    tool,
    locale,
    ...(twin && name && { identicalTo: twin.key }),
  })
  return { input, envelope, editable, twin: name }
}

function showsAll(decision: EntryDecision | undefined, { written }: Document): boolean {
  return decision?.type !== 'result-rewritten' || String(decision.shown) === `0,${written.length}`
}

/** One segment of several, as if it were a result by itself. */
export function examinePart(
  { tool }: KeyedResult,
  { envelope, lines }: Document,
  segment: Segment,
  locale: Locale,
): Examined {
  const { from, to, content, editable, mayRunOn } = segment
  const own = Object.freeze(lines.slice(from, to))
  const text = own.join('\n')
  // A JSON segment is a whole value, whatever was cut elsewhere.
  const partial = content !== 'json' && (envelope.partial || (content === 'diff' && mayRunOn))
  const input = Object.freeze({
    text,
    lines: own,
    firstLine: envelope.firstLine + from,
    content,
    partial,
    tool,
    locale,
  })
  return { input, envelope: { head: '', tail: '', quoted: false }, editable }
}
