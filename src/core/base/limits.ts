/** Past these a host passes a result through, and a command refuses it. */
export const LIMITS = {
  resultChars: 64 * 1024 * 1024,
  lineChars: 16 * 1024 * 1024,
  jsonDepth: 200,
  transcriptBytes: 400 * 1024 * 1024,
  sessionIdChars: 500,
} as const

/** The limit that a result is over, in words, if it is over one. */
export function limitPassedBy(text: string): string | undefined {
  if (text.length > LIMITS.resultChars)
    return `it is larger than the limit of ${LIMITS.resultChars >> 20} Mi characters`
  for (let start = 0; text.length - start > LIMITS.lineChars; ) {
    const end = text.lastIndexOf('\n', start + LIMITS.lineChars)
    if (end < start) return `it has a line longer than the limit of ${LIMITS.lineChars >> 20} Mi characters`
    start = end + 1
  }
  return undefined
}

export function isNestedTooDeeply(json: string): boolean {
  let [depth, inString] = [0, false]
  for (let at = 0; at < json.length && depth <= LIMITS.jsonDepth; at++) {
    const character = json[at]
    if (character === '"' || character === '\n') inString = character === '"' && !inString
    else if (inString) at += character === '\\' ? 1 : 0
    else if (character === '[' || character === '{') depth++
    else if (character === ']' || character === '}') depth--
  }
  return depth > LIMITS.jsonDepth
}
