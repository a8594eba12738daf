import type { ModelReply, ModelRequest } from '../core/contract/services.js'
import type { ModelEndpoint } from '../core/contract/settings.js'

export type Api = NonNullable<ModelEndpoint['api']>
export type Fields = Readonly<Record<string, unknown>>

export interface Heard extends ModelReply {
  /** The limit ran out while it reasoned. */
  readonly lackedRoom: boolean
}

interface Dialect {
  headers(key: string | undefined): Record<string, string>
  question(request: ModelRequest): Fields
  read(reply: Fields): Heard
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {}
}

const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : [])

function textOf(content: unknown): string {
  if (typeof content === 'string') return content
  return listOf(content)
    .map(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : ''))
    .join('')
}

function spent(input: unknown, output: unknown): Pick<ModelReply, 'tokens'> {
  return typeof input === 'number' ? { tokens: input + (typeof output === 'number' ? output : 0) } : {}
}

const hasNoAnswer = (text: string): boolean => /^\s*(?:$|<think)/.test(text)

export const DIALECTS: Record<Api, Dialect> = {
  openai: {
    headers: key => (key ? { authorization: `Bearer ${key}` } : {}),
    question: ({ system, prompt }) => ({
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: prompt },
      ],
    }),
    read({ choices, usage }: Fields): Heard {
      const [choice] = listOf(choices)
      if (!choice) throw new Error('answered without a choice')
      const { content, refusal, reasoning, reasoning_content } = fieldsOf(choice.message)
      const { prompt_tokens, completion_tokens, completion_tokens_details: details } = fieldsOf(usage)
      const [text, hasReasoned] = [
        textOf(content),
        reasoning || reasoning_content || fieldsOf(details).reasoning_tokens,
      ]
      return {
        text,
        finished: choice.finish_reason === 'stop',
        refused: Boolean(refusal) || choice.finish_reason === 'content_filter',
        lackedRoom: choice.finish_reason === 'length' && (Boolean(hasReasoned) || hasNoAnswer(text)),
        ...spent(prompt_tokens, completion_tokens),
      }
    },
  },
  anthropic: {
    headers: key => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),
    question: ({ system, prompt }) => ({ system, messages: [{ role: 'user', content: prompt }] }),
    read({ content, stop_reason, usage }: Fields): Heard {
      const [text, hasReasoned] = [textOf(content), listOf(content).some(({ type }) => /thinking/.test(String(type)))]
      return {
        text,
        finished: stop_reason === 'end_turn',
        refused: stop_reason === 'refusal',
        lackedRoom: stop_reason === 'max_tokens' && (hasReasoned || hasNoAnswer(text)),
        ...spent(fieldsOf(usage).input_tokens, fieldsOf(usage).output_tokens),
      }
    },
  },
}
