/** An object as it came over the wire. Nothing about it is certain, and unknown fields must survive. */
export type Wire = Readonly<Record<string, unknown>>

export function isWire(value: unknown): value is Wire {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function objectsIn(value: unknown): Wire[] {
  return Array.isArray(value) ? value.filter(isWire) : []
}

export function fieldsOf(value: unknown): Wire {
  return isWire(value) ? value : {}
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

export function isTextPart(part: unknown): part is Wire & { text: string } {
  return isWire(part) && typeof part.text === 'string' && /^(?:input_|output_)?text$/.test(stringOf(part.type))
}

/** The text of a content field, which is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content)
  return content
    .filter(isTextPart)
    .map(part => part.text)
    .join('\n')
}

/** Parts that are read as calls or results, or that are the model's reasoning. */
const NO_ATTACHMENT = /^(?:tool_use|tool-call|tool-result|thinking|redacted_thinking|reasoning)$/

const isAttachment = (part: unknown): boolean => !isTextPart(part) && !NO_ATTACHMENT.test(stringOf(fieldsOf(part).type))

/** Flags the item of a content field that holds more than `textOf` reads. A part of an unknown type counts. */
export function attachmentIn(content: unknown): { hasAttachment: true } | undefined {
  return (Array.isArray(content) ? content.some(isAttachment) : isWire(content)) ? { hasAttachment: true } : undefined
}
