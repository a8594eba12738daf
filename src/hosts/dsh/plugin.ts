// The entry that DSH's loader mounts. A default export would make the loader lose `inject`.
import type { Engine } from '../../core/contract/engine.js'
import { Engines } from '../../engines.js'
import { dshHome } from '../../files/paths.js'
import type { Wire } from '../../formats/wire.js'
import { rejectionOf } from '../../panel/local-only.js'
import { panelRoutes } from '../../panel/routes.js'
import { AgentGuard } from './agent-guard.js'
import { commandsFor } from './commands.js'
import type { DshAgent, DshContext, DshHooks } from './host.js'
import { settingsOf } from './settings.js'
import { hostRejection, PLUGIN_NAME } from './versions.js'

const OBSERVED = new Set(['assistant/message', 'compaction/summary'])
/** DSH's own listeners finish these results, unless a plugin has touched them first. So ours must come after. */
const FINISHED_BY_DSH = new Set(['grep', 'glob'])

export const name: string = PLUGIN_NAME

/** A missing service here would abort DSH's boot, and a headless profile has no web server. */
export const inject: string[] = ['tools', 'llm', 'tokenMeter', 'agents']

export async function apply(ctx: DshContext, config: unknown): Promise<void> {
  const engines = new Engines(settingsOf(config), undefined, undefined, 'cordis.patch.yml')
  const base = await engines.for(dshHome())
  const guards = new Map<string, AgentGuard>()
  /** Tools must be offered before a workspace's policy file can be read, so until then the home folder's stands in. */
  const ready = new Map<string | undefined, Engine>([[process.cwd(), await engines.for(process.cwd())]])

  const guardOf = (agent: DshAgent): AgentGuard => {
    const known = guards.get(agent.id)
    if (known) return known
    const { cwd } = agent.session.header
    const guard = new AgentGuard(ctx, agent, engines.for(cwd ?? dshHome()), ready.get(cwd) ?? base)
    guards.set(agent.id, guard)
    void guard.engine.then(engine => ready.set(cwd, engine))
    return guard
  }
  /** An error in a hook would cost the agent a tool's output, or its whole turn. */
  const shielded = async <T>(
    agent: DshAgent,
    part: string,
    work: (guard: AgentGuard) => T | Promise<T>,
  ): Promise<T | undefined> => {
    try {
      return await work(guardOf(agent))
    } catch (error) {
      ;(await engines.for(agent.session?.header.cwd ?? dshHome())).report(agent.id, `dsh ${part}`, error)
      return undefined
    }
  }

  ctx.effect(() => async () => {
    await Promise.allSettled([...guards.values()].map(guard => guard.dispose()))
    await engines.close()
  })
  for (const agent of ctx.agents.list()) void shielded(agent, 'start', () => undefined)
  ctx.on('agent/created', ({ agent }) => shielded(agent, 'start', guard => guard.start()))
  ctx.on('agent/session-start', ({ agent }) => void shielded(agent, 'start', () => undefined))
  ctx.on('agent/disposed', ({ agent }) => {
    void guards
      .get(agent.id)
      ?.dispose()
      .catch(() => undefined)
    guards.delete(agent.id)
  })
  ctx.on('session/event', (session, event) => {
    const agent = guards.get(session.id)?.agent
    if (agent && OBSERVED.has(event.type)) void shielded(agent, event.type, guard => guard.observe(event))
  })

  ctx.on('tools/pre-execute', async ({ agent, name: tool, arguments: args }, next) => {
    const reason =
      agent && (await shielded(agent, 'call', async guard => (await guard.session).refusalOf({ tool, args })))
    return reason ? { kind: 'deny', reason } : next()
  })
  const rewriting =
    (isOurs: (tool: string) => boolean): DshHooks['tools/post-execute'] =>
    async (execution, result, next) => {
      const decision = await next()
      // In Code Mode an inner call's value goes to the program, not to the model.
      if (!execution.agent || execution.parent || decision.kind !== 'accept' || decision.value !== undefined)
        return decision
      if (!isOurs(execution.name)) return decision
      const given = decision.content ?? result.content
      const content = await shielded(execution.agent, 'result', guard => guard.result(execution, given))
      return content && content !== given ? { ...decision, content } : decision
    }
  // Most results are taken early, before DSH cuts the middle out of a long one.
  ctx.on(
    'tools/post-execute',
    rewriting(tool => !FINISHED_BY_DSH.has(tool)),
  )
  ctx.on(
    'tools/post-execute',
    rewriting(tool => FINISHED_BY_DSH.has(tool)),
    { prepend: true },
  )
  ctx.on(
    'agent/pre-step',
    async ({ agent, messages }, next) => {
      for (const warning of (await shielded(agent, 'history', guard => guard.beforeStep(messages))) ?? [])
        engines.warn(warning)
      const decision = await next()
      const notices = decision.kind === 'enter' ? await shielded(agent, 'warning', guard => guard.notices()) : undefined
      return notices?.length ? { ...decision, messages: [...(decision.messages ?? []), ...notices] } : decision
    },
    { prepend: true },
  )

  ctx.on('llm/stream', (call, next) => {
    const agent = call.purpose === 'compaction' ? guards.get(call.sessionId ?? '')?.agent : undefined
    if (!agent) return next()
    return (async function* (): AsyncIterable<Wire> {
      await shielded(agent, 'compaction prompt', guard => guard.beforeSummary(call.messages))
      yield* next()
    })()
  })

  ctx.inject(['commands'], inner => {
    for (const command of commandsFor(agent => guardOf(agent).session))
      inner.effect(() => inner.commands.register(command))
  })
  ctx.inject(['webServer'], inner => {
    const handler = panelRoutes({
      engineFor: session => guards.get(session)?.engine ?? Promise.resolve(base),
      problems: engines.problems,
      rejection: request => (hostRejection(inner, request) ?? { status: rejectionOf(request) }).status,
    })
    inner.effect(() => inner.webServer.register({ kind: 'prefix', path: '/density', handler }))
  })
}
