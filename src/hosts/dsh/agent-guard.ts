import { RECALL_TOOL } from '../../core/base/marker.js'
import type { Engine } from '../../core/contract/engine.js'
import type { HostSession, PreparedRequest, SessionSetup } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { warningsOf } from '../../core/contract/limits.js'
import type { Route } from '../../core/contract/route.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import { bindingOf } from '../../formats/dsh/binding.js'
import { readDshMessage } from '../../formats/dsh/items.js'
import { withText } from '../../formats/patch.js'
import type { Wire } from '../../formats/wire.js'
import { textOf } from '../../formats/wire.js'
import { cachingOf } from './caching.js'
import type { DshAgent, DshContext, DshEvent, Execution } from './host.js'
import { hostModel, modelOf, usageOf } from './model.js'
import { originalItems, reconcile, retireNotices, shownItems, shownMessages } from './surface.js'
import { dshTool } from './tools.js'
import { canEditSurface, nativeTrigger, notice } from './versions.js'

/** Translates between one DSH agent and its session. */
export class AgentGuard {
  readonly agent: DshAgent
  readonly engine: Promise<Engine>
  readonly session: Promise<HostSession>
  readonly #ctx: DshContext
  readonly #tools = new Map<string, () => unknown>()
  #compactions: Promise<unknown> = Promise.resolve()
  #compacted = false

  /** The first request follows at once, so until `engine` is ready, `standIn` says which tools it has. */
  constructor(ctx: DshContext, agent: DshAgent, engine: Promise<Engine>, standIn: Engine) {
    const listTools = bindingOf([], modelOf(agent).model) ? 'once' : 'a-step-ahead'
    const { cwd, parentSession } = agent.session.header
    const setup: SessionSetup = {
      origin: { host: 'dsh', name: agent.id, ...(cwd && { folder: cwd }) },
      parent: parentSession,
      isSubagent: agent.session.header.origin === 'subagent',
      model: hostModel(ctx, agent),
      can: { edit: canEditSurface(agent.session) ? 'all' : 'nothing', keepChanges: true, listTools },
    }
    this.#ctx = ctx
    this.agent = agent
    this.engine = engine
    this.session = engine.then(ready => ready.session(agent.id, setup))
    this.#register(standIn.toolsAtStart(setup, this.#inSight))
  }

  /** Adds the tools that the workspace's own policy asks for. */
  start(): Promise<void> {
    return this.#offerTools()
  }

  /** The content to give the model for a tool result. */
  async result({ name, callId, arguments: args }: Execution, content: readonly Wire[]): Promise<readonly Wire[]> {
    const original = textOf(content)
    const { text } = await (await this.session).result({ tool: name, args, callId, text: original })
    if (text === original) return content
    await this.#offerTools()
    return withText(content, text) as Wire[]
  }

  /** Edits the history. This runs ahead of DSH's own compaction, which may then find nothing to do. Returns warnings of what is off. */
  async beforeStep(incoming: readonly Wire[]): Promise<string[]> {
    await this.#compactions
    const { account, locale } = await this.#sync(incoming, false)
    if (!this.#tools.has(RECALL_TOOL)) await this.#offerTools()
    return warningsOf(account?.sent.off, locale)
  }

  /** The notices to add to the step, once DSH has had its turn to compact. */
  async notices(): Promise<Wire[]> {
    await this.#compactions
    // A compaction may have taken away the target of a pointer.
    if (this.#compacted) await this.#sync([], true)
    this.#compacted = false
    const session = await this.session
    const warnings = await session.notices()
    if (canEditSurface(this.agent.session))
      retireNotices(this.#ctx, this.agent.session, text => session.isReplaced(text))
    if (warnings.length > 0) await this.#offerTools()
    return warnings.map(text => notice(this.agent.session, text))
  }

  /** Adds the anchors to DSH's request for a summary. They go last, so the cached start of it stays. */
  async beforeSummary(messages: Wire[]): Promise<void> {
    const note = await (await this.session).summaryNote()
    if (note !== undefined) messages.push(notice(this.agent.session, note))
  }

  /** DSH calls this while it appends, so whatever takes time is left to a promise. */
  observe({ type, data }: DshEvent): Promise<unknown> | undefined {
    if (type === 'assistant/message' && data.usage)
      return this.session.then(session => session.usage(usageOf(data.usage)))
    if (type !== 'compaction/summary') return undefined
    const [log, shadowed] = [this.agent.session, data.shadowedSeqs as number[]]
    const kept = shownItems(
      log,
      log.surface.nodes.filter(seq => !shadowed.includes(seq)),
    )
    const firstHidden = log.surface.nodes.findIndex(seq => shadowed.includes(seq))
    const head = shownItems(log, log.surface.nodes.slice(0, Math.max(0, firstHidden))).length
    const guarded = this.#compactions.then(async () => {
      const session = await this.session
      const hidden = (await originalItems(log, shadowed, session, true)).map(({ item }) => item)
      const label = `seq ${shadowed.reduce((a, b) => Math.min(a, b))}-${shadowed.reduce((a, b) => Math.max(a, b))}`
      const { warning } = await session.compacted({ hidden, kept, head, label, summary: textOf(data.summary) })
      if (warning) await this.#offerTools()
    })
    this.#compacted = true
    this.#compactions = guarded.catch(() => undefined)
    return guarded
  }

  async dispose(): Promise<void> {
    for (const unregister of this.#tools.values()) unregister()
    await this.#compactions
  }

  async #sync(incoming: readonly Wire[], restoreOnly: boolean): Promise<PreparedRequest> {
    const [session, log] = [await this.session, this.agent.session]
    const prefixBound = bindingOf(shownMessages(log, log.surface.nodes), modelOf(this.agent).model)
    const now = { hasRecall: this.#tools.has(RECALL_TOOL), restoreOnly, prefixBound }
    const surface = await originalItems(log, [...log.surface.nodes], session)
    const items = [...surface.map(({ item }) => item), ...incoming.map(readDshMessage)]
    const prepared = await session.request(items, await this.#route(), now)
    const { changes, locale, account } = prepared
    // After a fault the surface stays as it is: it holds our earlier edits, which `changes` would undo.
    if (account && canEditSurface(log)) reconcile(this.#ctx, log, surface, changes, locale)
    return prepared
  }

  async #route(): Promise<Route> {
    const { provider, model, contextWindow: known } = modelOf(this.agent)
    const info = known ? undefined : await this.#ctx.llm.resolveModelInfo(provider, model).catch(() => undefined)
    const contextWindow = known ?? info?.context?.contextWindow
    const route = { provider, model, ...cachingOf(this.#ctx, provider, model) }
    if (!contextWindow) return route
    const target = { provider, model, defaultMaxTokens: info?.defaultMaxTokens }
    const trigger = nativeTrigger(this.#ctx, this.agent, target, contextWindow) ?? contextWindow
    return { ...route, contextWindow, trigger }
  }

  readonly #inSight = (): Item[] => shownItems(this.agent.session, this.agent.session.surface.nodes)

  async #offerTools(): Promise<void> {
    this.#register((await this.session).tools(this.#inSight))
  }

  #register(tools: readonly ToolDefinition[]): void {
    for (const tool of tools.filter(({ name }) => !this.#tools.has(name))) {
      // Without the plugin's own effect around it, the tool would outlive a reload.
      this.#tools.set(
        tool.name,
        this.#ctx.effect(() => this.agent.ctx.tools.register(dshTool(tool, this.session))),
      )
    }
  }
}
