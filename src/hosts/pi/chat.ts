import { basename } from 'node:path'
import { RECALL_TOOL } from '../../core/base/marker.js'
import { REASONING_TOKENS } from '../../core/base/model-names.js'
import type { UsageReport } from '../../core/contract/events/history.js'
import type { Route } from '../../core/contract/route.js'
import type { Model, ModelReply } from '../../core/contract/services.js'
import { toStandardError } from '../../engines.js'
import { cachingAt } from '../../formats/agents/pi-caching.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, stringOf, textOf } from '../../formats/wire.js'
import type { Chat, ChatFacts } from '../agents/plugin.js'
import type { PiApi, PiContext, PiModel } from './host.js'

/** What pi leaves free in the window, unless its settings say otherwise. */
const RESERVE_TOKENS = 16_384

export function chatOf(api: PiApi, ctx: PiContext, version: string): Chat {
  const { sessionManager: log, model } = ctx
  return {
    id: log.getSessionId(),
    folder: ctx.cwd,
    facts: (): ChatFacts => ({
      version,
      // A fork names its parent's file, which is TIME_ID.jsonl.
      parent: /_(.+)\.jsonl$/.exec(basename(log.getHeader()?.parentSession ?? ''))?.[1],
      canRecall: api.getActiveTools().includes(RECALL_TOOL),
      model: model && lent(ctx, model),
    }),
    route: () => (model ? routeOf(model, fieldsOf(api.getSettings().compaction)) : {}),
    log: () => log.getBranch(),
    tell: text => (ctx.hasUI ? ctx.ui.notify(text, 'warning') : toStandardError(text)),
  }
}

function routeOf(model: PiModel, { enabled, reserveTokens, modelOverrides }: Wire): Route {
  const { provider, id, contextWindow } = model
  const route = { provider, model: id, ...cachingAt(model) }
  if (!(contextWindow > 0)) return route
  const own = fieldsOf(fieldsOf(modelOverrides)[`${provider}/${id}`]).reserveTokens
  const trigger = contextWindow - (enabled === false ? 0 : Number(own ?? reserveTokens ?? RESERVE_TOKENS))
  return { ...route, contextWindow, ...(trigger > 0 && { trigger }) }
}

/** pi counts cached and uncached input apart. */
export function usageOf({ usage }: Wire): UsageReport {
  const count = (name: string): number => Math.max(0, Number(fieldsOf(usage)[name]) || 0)
  const [cacheRead, cacheWrite] = [count('cacheRead'), count('cacheWrite')]
  return { input: count('input') + cacheRead + cacheWrite, cacheRead, cacheWrite, output: count('output') }
}

/** The session's own model. The call leaves nothing in pi's log. */
function lent({ modelRegistry }: PiContext, model: PiModel): Model {
  return {
    async complete({ system, prompt, maxTokens, signal }): Promise<ModelReply> {
      const context = { systemPrompt: system, messages: [{ role: 'user', content: prompt, timestamp: Date.now() }] }
      const options = { maxTokens: maxTokens + (model.reasoning ? REASONING_TOKENS : 0), signal }
      const reply = await modelRegistry.streamSimple(model, context, options).result()
      if (reply.stopReason === 'error') throw new Error(`the model failed: ${stringOf(reply.errorMessage)}`)
      const { input, output } = usageOf(reply)
      return { text: textOf(reply.content), finished: reply.stopReason === 'stop', tokens: input + output }
    },
  }
}
