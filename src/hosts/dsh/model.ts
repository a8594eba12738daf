import { REASONING_TOKENS } from '../../core/base/model-names.js'
import type { Model, ModelReply, ModelRequest } from '../../core/contract/services.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import type { DshAgent, DshContext } from './host.js'
import { notice } from './versions.js'

const LEAST_EFFORTS = ['off', 'minimal', 'low']

/** The provider and model of the agent's next request. The session knows them only from its first request on. */
export function modelOf({ session, options }: DshAgent): { provider: string; model: string; contextWindow?: number } {
  return session.requestContext?.() ?? { provider: options.provider ?? '', model: options.model ?? '' }
}

/** The agent's own model, through DSH's service. The call leaves nothing in the session's log. */
export function hostModel(ctx: DshContext, agent: DshAgent): Model {
  return {
    async complete({ system, prompt, maxTokens, signal }: ModelRequest): Promise<ModelReply> {
      const { provider, model } = modelOf(agent)
      const { reasoning } = await ctx.llm.resolveModelInfo(provider, model)
      const least = LEAST_EFFORTS.find(effort => reasoning?.efforts?.some(({ id }) => id === effort))
      const request = {
        provider,
        model,
        system,
        messages: [notice(agent.session, prompt)],
        maxTokens: maxTokens + (reasoning && least !== 'off' ? REASONING_TOKENS : 0),
        signal,
        sessionId: agent.id,
        ...(least && { reasoningEffort: least }),
      }
      let reply: ModelReply = { text: '', finished: false }
      for await (const chunk of ctx.llm.stream(request)) {
        const { kind, failure } = fieldsOf(chunk.reason)
        // DSH reports a failure as a reason to finish, and does not throw.
        if (kind === 'error') throw new Error(`the model failed: ${stringOf(fieldsOf(failure).code)}`)
        if (chunk.type === 'text-delta') reply = { ...reply, text: reply.text + stringOf(chunk.text) }
        if (chunk.type === 'finish') reply = { ...reply, finished: kind === 'stop' }
        if (chunk.type === 'usage') {
          const { input, output } = usageOf(chunk.usage)
          reply = { ...reply, tokens: input + output }
        }
      }
      return reply
    },
  }
}

/** DSH counts cached and uncached input apart. */
export function usageOf(usage: unknown): { input: number; cacheRead: number; cacheWrite: number; output: number } {
  const count = (name: string): number => Math.max(0, Number(fieldsOf(usage)[name]) || 0)
  const [cacheRead, cacheWrite] = [count('cacheReadTokens'), count('cacheWriteTokens')]
  return { input: count('inputTokens') + cacheRead + cacheWrite, cacheRead, cacheWrite, output: count('outputTokens') }
}
