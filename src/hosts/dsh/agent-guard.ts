import type { Locale } from '../../core/base/locale.js'
import { readMarkerId } from '../../core/base/marker.js'
import { digestOf } from '../../core/base/text.js'
import type { Policy } from '../../core/contract/policy.js'
import { editsHistory, fixedLocale, rewritesEntries } from '../../core/contract/policy.js'
import type { Route } from '../../core/contract/route.js'
import type { Engine } from '../../core/engine.js'
import { keyed } from '../../core/entry/tool-result.js'
import { compactionMade } from '../../core/premises/guard.js'
import type { ModelRequestDraft, PreparedRequest } from '../../core/request/request-made.js'
import { warningsTaken } from '../../core/request/warnings.js'
import { lookUp, record } from '../../core/state/record.js'
import { localeAsked } from '../../core/state/session-locale.js'
import { withHostModel } from '../../engines.js'
import { readDshMessage } from '../../formats/dsh/items.js'
import { submitRequest } from '../../formats/messages/prepare.js'
import { textOf, type Wire, withText } from '../../formats/messages/wire.js'
import { manualAnchors } from '../../stores/anchor-lists.js'
import { openSession, type Session } from '../library/session.js'
import type { DshAgent, DshContext, DshEvent, DshTool, Execution } from './host.js'
import { hostModel, modelOf, usageOf } from './model.js'
import { originalItems, reconcile, shownItems } from './surface.js'
import { dshAnchorTool, dshRecallTool } from './tools.js'
import { canEditSurface, nativeTrigger, notice } from './versions.js'

/** DSH's own listeners finish these results after ours, and stop doing so if a plugin has touched them. */
const FINISHED_LATER = new Set(['grep', 'glob'])
/** DSH lists its tools before a step's hook runs, so lazy recall is offered once a prune may be one step away. */
const RESULTS_BEFORE_A_PRUNE = 4

/** Translates between one DSH agent and the pipeline. */
export class AgentGuard {
  readonly engine: Promise<Engine>
  readonly session: Promise<Session>
  /** The last request, for the mirror. */
  lastRequest: PreparedRequest | undefined
  readonly #ctx: DshContext
  readonly agent: DshAgent
  readonly #tools = new Map<string, () => unknown>()
  readonly #originals = new Map<string, string>()
  #compactions: Promise<unknown> = Promise.resolve()
  #compacted = false

  constructor(ctx: DshContext, agent: DshAgent, engine: Promise<Engine>) {
    this.#ctx = ctx
    this.agent = agent
    this.engine = engine.then(ready => withHostModel(ready, hostModel(ctx, agent)))
    const parent = agent.session.header.parentSession
    this.session = this.engine.then(ready => openSession(ready, agent.id, parent === undefined ? {} : { parent }))
  }

  /** Registers the tools that the agent should have by now. It must not wait: the first request follows at once. */
  offerTools(policy: Policy, wantsRecall = false): void {
    const { session } = this.agent
    const locale = fixedLocale(policy)
    if (policy.guard !== 'off') this.#register(dshAnchorTool(() => this.session, locale))
    // A subagent may be handed a marker in its prompt.
    const isDue =
      wantsRecall ||
      (rewritesEntries(policy) && (policy.recall === 'eager' || session.header.parentSession !== undefined))
    if (isDue || shownItems(session, session.surface.nodes).some(({ text }) => text.includes('#density-'))) {
      this.#register(dshRecallTool(() => this.session, locale))
    }
  }

  /** The content to give the model for a tool result. */
  async result({ name, callId, arguments: args }: Execution, content: readonly Wire[]): Promise<readonly Wire[]> {
    if (FINISHED_LATER.has(name)) return content
    const original = textOf(content)
    const { text } = await (await this.session).compress({ tool: name, args, callId, text: original })
    if (text === original) return content
    this.offerTools((await this.engine).runtime.policy, true)
    return withText(content, text) as Wire[]
  }

  /** Edits the history. This runs ahead of DSH's own compaction, which may then find nothing to do. */
  async beforeStep(incoming: readonly Wire[]): Promise<void> {
    const { runtime } = await this.engine
    await this.#compactions
    const canRecall = this.#tools.has('density_recall')
    const { slots } = await this.#sync(incoming, { canRecall })
    const results = slots.filter(slot => slot.known.result).length
    if (!canRecall) this.offerTools(runtime.policy, editsHistory(runtime.policy) && results >= RESULTS_BEFORE_A_PRUNE)
  }

  /** The notices to add to the step, once DSH has had its turn to compact. */
  async notices(): Promise<Wire[]> {
    const { pipeline, runtime } = await this.engine
    await this.#compactions
    // A compaction may have taken away the target of a pointer.
    if (this.#compacted) await this.#sync([], { canRecall: this.#tools.has('density_recall'), restoreOnly: true })
    this.#compacted = false
    const warnings = await pipeline.submit(this.agent.id, warningsTaken(runtime))
    if (warnings.length > 0) this.offerTools(runtime.policy, true)
    return warnings.map(text => notice(this.agent.session, text))
  }

  /** DSH calls this while it appends, so whatever takes time is left to a promise. */
  observe({ type, data }: DshEvent): Promise<unknown> | undefined {
    const { id, session } = this.agent
    if (type === 'assistant/message' && data.usage) {
      return this.engine.then(({ pipeline }) =>
        pipeline.submit(
          id,
          record(() => [{ type: 'usage-reported', ...usageOf(data.usage) }]),
        ),
      )
    }
    if (type !== 'compaction/summary') return undefined
    const shadowed = data.shadowedSeqs as number[]
    const kept = shownItems(
      session,
      session.surface.nodes.filter(seq => !shadowed.includes(seq)),
    )
    const guarded = this.#compactions.then(async () => {
      const engine = await this.engine
      const hidden = (await originalItems(session, shadowed, this.#originalOf, true)).map(({ item }) => item)
      const label = `seq ${shadowed.reduce((a, b) => Math.min(a, b))}-${shadowed.reduce((a, b) => Math.max(a, b))}`
      const compaction = {
        hidden,
        kept,
        label,
        summary: textOf(data.summary),
        manual: manualAnchors(engine, id),
        canRecall: true,
      }
      const { warning } = await engine.pipeline.submit(id, compactionMade(compaction, engine.runtime))
      if (warning) this.offerTools(engine.runtime.policy, true)
    })
    this.#compacted = true
    this.#compactions = guarded.catch(() => undefined)
    return guarded
  }

  async locale(): Promise<Locale> {
    const { pipeline, runtime } = await this.engine
    return pipeline.submit(this.agent.id, localeAsked(runtime.policy))
  }

  async dispose(): Promise<void> {
    for (const unregister of this.#tools.values()) unregister()
    await this.#compactions
  }

  async #sync(
    incoming: readonly Wire[],
    draft: Pick<ModelRequestDraft, 'canRecall' | 'restoreOnly'>,
  ): Promise<PreparedRequest> {
    const [engine, { id, session }] = [await this.engine, this.agent]
    await this.session
    const nodes = [...session.surface.nodes]
    const surface = await originalItems(session, nodes, this.#originalOf)
    const request = await submitRequest(engine, id, {
      ...draft,
      items: [...surface.map(({ item }) => item), ...incoming.map(readDshMessage)],
      route: await this.#route(),
      manual: () => manualAnchors(engine, id),
      hostKeepsWarnings: true,
      frozen: !canEditSurface(session) ? 'all' : editsHistory(engine.runtime.policy) ? undefined : 'sent',
    })
    if (canEditSurface(session)) reconcile(this.#ctx, session, surface, request.slots, await this.locale())
    this.lastRequest = request
    return request
  }

  async #route(): Promise<Route> {
    const { provider, model, contextWindow: known } = modelOf(this.agent)
    const info = known ? undefined : await this.#ctx.llm.resolveModelInfo(provider, model).catch(() => undefined)
    const contextWindow = known ?? info?.context?.contextWindow
    if (!contextWindow) return { provider, model }
    return {
      provider,
      model,
      contextWindow,
      trigger: nativeTrigger(this.#ctx, this.agent, { provider, model }, contextWindow) ?? contextWindow,
    }
  }

  /** A marker in the log is believed only if this session, or the one it was forked from, wrote exactly that text. */
  readonly #originalOf = async (logged: string, callId: string): Promise<string> => {
    const id = this.#originals.has(logged) ? undefined : readMarkerId(logged)
    if (id !== undefined) {
      const { pipeline, runtime } = await this.engine
      const held = await runtime.archive.get(id).catch(() => undefined)
      const key = held?.status === 'found' ? keyed({ text: held.text }, callId).key : ''
      const sessions = [this.agent.id, this.agent.session.header.parentSession ?? []].flat()
      const decisions = await Promise.all(
        sessions.map(session =>
          pipeline.submit(
            session,
            lookUp(state => state.decisions.get(key)),
          ),
        ),
      )
      const isOurs = decisions.some(
        decision => decision?.type === 'result-rewritten' && digestOf(logged).startsWith(decision.rewrite),
      )
      this.#originals.set(logged, isOurs && held?.status === 'found' ? held.text : logged)
    }
    return this.#originals.get(logged) ?? logged
  }

  #register(tool: DshTool): void {
    // Without the plugin's own effect around it, the tool would outlive a reload.
    if (!this.#tools.has(tool.name))
      this.#tools.set(
        tool.name,
        this.#ctx.effect(() => this.agent.ctx.tools.register(tool)),
      )
  }
}
