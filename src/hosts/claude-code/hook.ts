import { resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { inputError } from '../../core/base/errors.js'
import { isRecallTool, markerName, readMarkerId } from '../../core/base/marker.js'
import { servedAt } from '../../core/base/model-names.js'
import type { Engine } from '../../core/contract/engine.js'
import type { Abilities, HostSession } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { describeFailure } from '../../core/contract/notifications.js'
import { rewritesEntries } from '../../core/contract/policy.js'
import type { Origin } from '../../core/contract/status.js'
import { callTool } from '../../core/contract/tools.js'
import { Engines } from '../../engines.js'
import { compactionBetween, noticeIn, resultItem, taggedNotice } from '../../formats/messages/claude-code-mod.js'
import { readUsage } from '../../formats/messages/usage.js'
import { fieldsOf, stringOf, type Wire } from '../../formats/wire.js'
import { type Asking, History } from './history.js'
import { installedMod } from './install.js'
import { withInterjections } from './interjections.js'
import { type Answered, type Asked, type Context, MOST_HISTORIES, type Operation } from './protocol.js'
import { MOST_SHOWN_CHARS, withSavedOutput } from './saved-output.js'
import { versionWarning } from './versions.js'

const CAN: Partial<Abilities> = { edit: 'new', keepChanges: true, listTools: 'once' }
const MOD = 'hook'
const OUTDATED = {
  en: 'the plugin does not match this copy: run `density-guard install claude-code`',
  zh: '插件与本程序不匹配：请运行 `density-guard install claude-code`',
}
const NO_RECALL =
  'the model cannot call density_recall freely, so only lossless rewrites happen. Take mcp__density-guard__density_recall out of "deny", "ask" and --disallowedTools, and add it to the agent\'s "tools"'

interface Turn extends Asking {
  readonly engine: Engine
  readonly history: History
  readonly problems: string[]
  /** The same session, for the calls that take no `hasRecall`. */
  open(canRecall: boolean): HostSession
}

async function noticesOf(session: HostSession): Promise<string[]> {
  return (await session.notices()).map(notice => taggedNotice(notice, session.id))
}

const OPERATIONS: { [Op in Operation]: (request: Asked<Op> & Context, turn: Turn) => Promise<Answered<Op>> } = {
  async start({ version }, { engine, session, problems }): Promise<Answered<'start'>> {
    await session.catchUp()
    const locale = engine.userLocale()
    const warnings = [versionWarning(version) ?? [], installedMod()?.isCurrent === false ? OUTDATED : []].flat()
    problems.push(...warnings.map(words => words[locale]))
    return { tools: session.tools(), locale }
  },

  async step(_, turn): Promise<Answered<'step'>> {
    await turn.history.count(turn)
    return {}
  },

  async turn(_, turn): Promise<Answered<'turn'>> {
    await turn.history.settle(turn)
    return { notices: await noticesOf(turn.session) }
  },

  async summarizing(_, { session }): Promise<Answered<'summarizing'>> {
    return { note: await session.summaryNote() }
  },

  async usage({ usage }, { session }): Promise<Answered<'usage'>> {
    // The counts by cache lifetime stand beside the others here.
    const report = readUsage({ ...usage, cache_creation: usage })
    if (report) await session.usage(report)
    return {}
  },

  async result({ result, savedAt, agent }, turn): Promise<Answered<'result'>> {
    const { history, engine, problems, hasRecall } = turn
    if (!hasRecall && rewritesEntries(engine.policy()))
      problems.push(agent === undefined ? NO_RECALL : `in a subagent, ${NO_RECALL}`)
    const item = resultItem(result)
    const whole = savedAt === undefined ? undefined : withSavedOutput(item.text, savedAt)
    if (whole === undefined) return { text: await history.decide(item, turn) }
    const [{ tool_use_id: callId }, cut] = [result, { text: item.text, mostChars: MOST_SHOWN_CHARS }]
    const { tool, args } = history.callOf(callId) ?? {}
    const { text } = await turn
      .open(hasRecall)
      .result({ text: whole, tool, args, callId, model: turn.route.model }, cut)
    return { text }
  },

  async compacted({ before, after, transcript }, turn): Promise<Answered<'compacted'>> {
    const session = turn.open(turn.hasRecall)
    const compaction = compactionBetween(await withInterjections(before, transcript), after)
    const hidden: Item[] = []
    for (const item of compaction.hidden)
      hidden.push(item.callId ? { ...item, text: await session.originalOf(item.text, item.callId) } : item)
    await session.compacted({ ...compaction, hidden })
    const notices = await noticesOf(session)
    const replaced = after.flatMap((message, place) => (session.isReplaced(noticeIn(message)?.text ?? '') ? place : []))
    return { notices, replaced, mended: await new History().mended(after, turn) }
  },

  async call({ tool, args }, { engine, session, history }): Promise<Answered<'call'>> {
    const answer = await callTool(session, tool, args)
    const id = readMarkerId(stringOf(fieldsOf(args).marker))
    // A fork shows its parent's markers, whether or not we know that parent.
    const isInherited = answer.isError && isRecallTool(tool) && id !== undefined && history.shows(markerName(id))
    return isInherited ? engine.toolsOf().recall(args) : answer
  },

  async command({ name, line }, { engine, session }): Promise<Answered<'command'>> {
    const { ok, text } = await session.command(name, line)
    return { text: name === 'density' && ok ? [text, ...engine.notices].join('\n') : text }
  },
}

/** Claude Code does not say whose fork a session is. A notice does, and without one the parent has carried no words. */
function forkedFrom(id: string, { history }: Context): string | undefined {
  return history?.fresh.map(message => noticeIn(message)?.session).findLast(session => session && session !== id)
}

function originOf({ workspace, session, agent, version }: Context): Origin {
  return {
    host: 'claude-code',
    folder: resolve(workspace),
    name: session,
    ...(agent !== undefined && { agent }),
    ...(versionWarning(version) !== undefined && { untestedVersion: version }),
  }
}

/** Answers the mod of one Claude Code process, under the policy of each request's workspace. */
export class Hook {
  readonly #failed: string[] = []
  readonly #histories = new LRUCache<string, History>({ max: MOST_HISTORIES })
  readonly #engines = new Engines({}, engine =>
    engine.on('failure', failure => {
      // The mod has shown its own failures already.
      if (failure.part !== MOD) this.#failed.push(describeFailure(failure, engine.userLocale()))
    }),
  )

  async handle(given: Wire): Promise<Wire> {
    if (!Object.hasOwn(OPERATIONS, stringOf(given.op)) || stringOf(given.session) === '') throw inputError(OUTDATED)
    const request = given as unknown as Context & { readonly op: Operation }
    const { agent, parentAgent, canRecall } = request
    const engine = await this.#engines.for(resolve(request.workspace))
    const idOf = (agentId?: string): string => ['claude-code', request.session, agentId ?? []].flat().join('-')
    const id = idOf(agent)
    const parent = agent === undefined ? forkedFrom(id, request) : idOf(parentAgent)
    for (const failure of request.failures) engine.report(id, MOD, failure)
    const open = (recall: boolean): HostSession =>
      engine.session(id, {
        parent,
        isSubagent: agent !== undefined,
        origin: originOf(request),
        can: { ...CAN, recall },
      })
    // A rewrite that was sent stays, whether or not the model can recall just now.
    const session = open(true)
    const turn: Turn = {
      engine,
      session,
      route: { provider: 'anthropic', ...request.route, ...servedAt(process.env.ANTHROPIC_BASE_URL) },
      hasRecall: canRecall,
      history: await this.#historyOf(request, session),
      problems: [...engine.notices],
      open,
    }
    const answer = await OPERATIONS[request.op](request as never, turn)
    return { ...answer, problems: [...turn.problems, ...this.#failed.splice(0)] }
  }

  close(): Promise<void> {
    return this.#engines.close()
  }

  async #historyOf({ history: update }: Context, session: HostSession): Promise<History> {
    if (!update) return new History()
    const history = this.#histories.get(session.id) ?? new History()
    this.#histories.set(session.id, history)
    await history.update(update, session)
    return history
  }
}
