import type { Model, ModelReply, ModelRequest } from '../core/contract/services.js'
import type { ModelEndpoint } from '../core/contract/settings.js'

interface Dialect {
  readonly path: string
  headers(key: string | undefined): Record<string, string>
  body(request: ModelRequest, url: URL): Record<string, unknown>
  read(reply: unknown): ModelReply
}

interface ChatReply {
  choices?: { message?: { content?: string | null }; finish_reason?: string }[]
  usage?: { prompt_tokens?: number; completion_tokens?: number }
}

interface MessagesReply {
  content?: { type: string; text?: string }[]
  stop_reason?: string
  usage?: { input_tokens?: number; output_tokens?: number }
}

function spent(input: number | undefined, output = 0): Pick<ModelReply, 'tokens'> {
  return typeof input === 'number' ? { tokens: input + output } : {}
}

const DIALECTS: Record<NonNullable<ModelEndpoint['api']>, Dialect> = {
  openai: {
    path: 'chat/completions',
    headers: key => (key ? { authorization: `Bearer ${key}` } : {}),
    body: ({ system, prompt, maxTokens }, { hostname }) => ({
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: prompt },
      ],
      // OpenAI has retired the name that every compatible server knows.
      [hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      // DeepSeek thinks by default, which would use up a short reply's whole allowance.
      ...(hostname === 'api.deepseek.com' && { thinking: { type: 'disabled' } }),
    }),
    read(reply: unknown): ModelReply {
      const { choices: [choice] = [], usage } = reply as ChatReply
      return {
        text: choice?.message?.content ?? '',
        finished: choice?.finish_reason === 'stop',
        ...spent(usage?.prompt_tokens, usage?.completion_tokens),
      }
    },
  },
  anthropic: {
    path: 'messages',
    headers: key => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),
    body: ({ system, prompt, maxTokens }) => ({
      system,
      messages: [{ role: 'user', content: prompt }],
      max_tokens: maxTokens,
    }),
    read(reply: unknown): ModelReply {
      const { content = [], stop_reason, usage } = reply as MessagesReply
      const text = content.map(block => (block.type === 'text' ? block.text : '')).join('')
      return { text, finished: stop_reason === 'end_turn', ...spent(usage?.input_tokens, usage?.output_tokens) }
    },
  },
}

/** A model behind an OpenAI-compatible or Anthropic endpoint. Errors quote neither the key nor the reply. */
export function endpointModel(
  { api = 'openai', url, name, keyEnv, body }: ModelEndpoint,
  env: NodeJS.ProcessEnv,
): Model {
  const dialect = DIALECTS[api]
  return {
    async complete(request: ModelRequest): Promise<ModelReply> {
      const key = keyEnv === undefined ? undefined : env[keyEnv]?.trim()
      if (keyEnv !== undefined && !/^[!-~]+$/.test(key ?? ''))
        throw new Error(`the environment variable ${keyEnv} holds no key`)
      const target = new URL(url)
      const base = target.pathname.replace(/\/+$/, '').replace(`/${dialect.path}`, '')
      target.pathname = `${base || '/v1'}/${dialect.path}`
      const response = await fetch(target, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...dialect.headers(key) },
        body: JSON.stringify({ model: name, ...dialect.body(request, target), ...body }),
        // A redirect would carry the text, and the key, to a host that nobody named.
        redirect: 'error',
        signal: request.signal ?? null,
      }).catch((error: Error & { cause?: { code?: string } }) => {
        throw new Error(`${target.host} cannot be reached (${error.cause?.code ?? error.name})`)
      })
      const reply: unknown = await response.json().catch(() => undefined)
      if (!response.ok) throw new Error(`${target.host} answered with status ${response.status}`)
      if (typeof reply !== 'object' || reply === null) throw new Error(`${target.host} did not answer in JSON`)
      return dialect.read(reply)
    },
  }
}
