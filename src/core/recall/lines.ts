import { splitLines } from '../base/text.js'
import { withoutColours } from '../content/cleanups.js'
import { Document } from '../content/document.js'
import { likelyCallOf } from '../content/tool-call.js'
import type { Original } from './originals.js'

export interface NumberedLines {
  readonly lines: readonly string[]
  readonly firstLine: number
}

/** One message of a transcript, by the indexes of its lines: from, and up to but not including. */
export interface Message {
  readonly role: string
  readonly from: number
  readonly to: number
}

/** How `renderItems` opens a message. */
const ROLE_LINE = /^\[(system|user|assistant|tool)(?:, error)?\](?:\n|$)/

/** It holds a stretch of conversation, and not one result. */
export const isTranscript = ({ text, tool }: Original): boolean => tool === undefined && ROLE_LINE.test(text)

/** Numbered as the gaps of an excerpt are: by the gutter if the original has one. */
export function numberedLines(original: Original): NumberedLines {
  const { text, tool = 'read' } = original
  const document = isTranscript(original) ? undefined : new Document(text, likelyCallOf(tool))
  return document?.envelope.numbered || document?.envelope.quoted
    ? { lines: document.lines, firstLine: document.envelope.firstLine }
    : { lines: splitLines(text), firstLine: 1 }
}

/** A line as it is searched. */
export const plainLine = (line: string): string => withoutColours(line).replace(/\r$/, '')

/** The messages of a transcript, without the lines that open and part them. Any text can imitate those, so a role is a hint. */
export function messagesIn(lines: readonly string[]): Message[] {
  const openings = lines.flatMap((line, index) => {
    const role = index === 0 || lines[index - 1] === '' ? ROLE_LINE.exec(line)?.[1] : undefined
    return role === undefined ? [] : [{ role, index }]
  })
  return openings.map(({ role, index }, nth) => ({
    role,
    from: index + 1,
    to: (openings[nth + 1]?.index ?? lines.length + 1) - 1,
  }))
}
