import type { Wire } from '../wire.js'
import { objectsIn, stringOf } from '../wire.js'

const hasPart = ({ content }: Wire, type: RegExp): boolean =>
  objectsIn(content).some(part => type.test(stringOf(part.type)))

const USE_FETCH = 'give its client `session.fetch()` instead'

interface Mark {
  readonly shows: (message: Wire) => boolean
  /** One of our formats, or else whose messages they are and what to do. */
  readonly format?: string
  readonly advice?: string
}

/** What only one shape of message has. Plain text looks the same in most, and fits them all. */
const MARKS: readonly Mark[] = [
  {
    shows: message => 'lc_kwargs' in message || ('lc' in message && 'kwargs' in message),
    advice: `LangChain's: ${USE_FETCH}`,
  },
  {
    shows: message => 'callId' in message && /^function_call/.test(stringOf(message.type)),
    advice: `the OpenAI Agents SDK's: ${USE_FETCH}`,
  },
  {
    shows: message => message.role === 'toolResult' || hasPart(message, /^toolCall$/),
    advice: "pi's: run `density-guard install pi` instead",
  },
  {
    shows: ({ parts, content }) => Array.isArray(parts) && content === undefined,
    advice: `a message of a user interface or of Gemini: convert it to the model's messages first, or ${USE_FETCH}`,
  },
  {
    shows: ({ content }) =>
      objectsIn(content).some(part => part.type === 'tool-result' && 'result' in part && !part.output),
    advice: `that of the AI SDK before version 5: upgrade it, or ${USE_FETCH}`,
  },
  { shows: message => hasPart(message, /^tool-(?:call|result)$/), format: 'ai-sdk' },
  { shows: message => hasPart(message, /^tool_(?:use|result)$/), format: 'anthropic' },
  { shows: message => Array.isArray(message.tool_calls) || 'tool_call_id' in message, format: 'chat' },
  {
    shows: ({ role, type }) => role === undefined && /^reasoning$|_call(?:_output)?$/.test(stringOf(type)),
    format: 'responses',
  },
]

/** What the message looks like, if that is not the named format. */
export function otherThan(format: string, message: Wire): string | undefined {
  const marks = MARKS.filter(({ shows }) => shows(message))
  if (!marks[0] || (marks[0].format && marks.some(mark => mark.format === format))) return undefined
  return marks[0].advice ?? `the format "${marks[0].format}"`
}
