// What the plugins of pi and OpenCode share. Both change only the copy of the history that goes out with a request, so
// the agent's own log keeps every original.

import { messageOf } from '../../core/base/errors.js'
import type { Words } from '../../core/base/locale.js'
import type { Engine } from '../../core/contract/engine.js'
import type { Change, HostSession, SessionSetup } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { warningsOf } from '../../core/contract/limits.js'
import { describeFailure } from '../../core/contract/notifications.js'
import type { Route } from '../../core/contract/route.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import { Engines } from '../../engines.js'
import type { AgentFormat } from '../../formats/agents/format.js'
import { follow, type Logged, messagesOf } from '../../formats/agents/log.js'
import { bindingOf, flattened, outgoing } from '../../formats/messages/prepare.js'
import { elementOf } from '../../formats/patch.js'
import type { Wire } from '../../formats/wire.js'

export interface Agent {
  readonly name: string
  /** The version that the tests run. */
  readonly tested: string
}

export interface ChatFacts extends Pick<SessionSetup, 'parent' | 'isSubagent' | 'model'> {
  readonly version: string
  /** Whether the model is offered the recall tool. */
  readonly canRecall: boolean
}

/** One of the agent's sessions, at the time of a hook. Each method may fail. */
export interface Chat {
  readonly id: string
  readonly folder: string
  facts(): ChatFacts | Promise<ChatFacts>
  route(): Route | Promise<Route>
  /** All that the agent has stored of it, in order. */
  log(): readonly Wire[] | Promise<readonly Wire[]>
  /** Shows the user a warning. */
  tell(text: string): void
}

export const COMMANDS: Readonly<Record<'anchor' | 'density', Words>> = {
  anchor: {
    en: 'Premise anchors: [--workspace] list | add TEXT | remove TEXT',
    zh: '前提锚点：[--workspace] list | add 内容 | remove 内容',
  },
  density: { en: 'Density Guard: status | mirror', zh: 'Density Guard 的节省情况或镜像：status | mirror' },
}

export const FAILED: Words = {
  en: 'Density Guard failed. `density-guard doctor` names the cause.',
  zh: 'Density Guard 出了故障。`density-guard doctor` 会指出原因。',
}

/** A failure of ours is recorded and shown, and the method then gives nothing, so that the agent goes on as without us. */
export class Plugin {
  readonly #agent: Agent
  readonly #format: AgentFormat
  readonly #untold: string[] = []
  readonly engines: Engines = new Engines(
    {},
    engine => engine.on('failure', failure => this.engines.note(describeFailure(failure, engine.userLocale()))),
    text => this.#untold.push(text),
  )

  constructor(agent: Agent, format: AgentFormat) {
    this.#agent = agent
    this.#format = format
  }

  async shielded<T>(
    chat: Chat,
    part: string,
    work: (session: HostSession, engine: Engine) => Promise<T>,
  ): Promise<T | undefined> {
    const { name, tested } = this.#agent
    let engine: Engine | undefined
    try {
      engine = await this.engines.for(chat.folder)
      const { version, canRecall, ...setup } = await chat.facts()
      const origin = {
        host: name,
        folder: chat.folder,
        name: chat.id,
        ...(version !== tested && { untestedVersion: version }),
      }
      return await work(
        engine.session(chat.id, { ...setup, origin, can: { recall: canRecall, listTools: 'once' } }),
        engine,
      )
    } catch (error) {
      if (engine) engine.report(chat.id, `${name} ${part}`, error)
      else this.engines.warn(`it is off, since it could not start: ${messageOf(error)}`)
      return undefined
    } finally {
      for (const text of this.#untold.splice(0)) chat.tell(text)
    }
  }

  /** The tools that the session should have. One that has handed out markers keeps recall, whatever the policy says now. */
  tools(chat: Chat): Promise<ToolDefinition[] | undefined> {
    const facts = async (): Promise<ChatFacts> => ({ ...(await chat.facts()), canRecall: true })
    return this.shielded({ ...chat, facts }, 'tools', async session => {
      // A store that fails here is reported with the request.
      await session.catchUp().catch(() => undefined)
      return session.tools()
    })
  }

  /** The messages to send in place of `messages`. */
  async request(chat: Chat, messages: readonly Wire[]): Promise<Wire[] | undefined> {
    await this.catchUp(chat, messages)
    return this.shielded(chat, 'request', session => this.#prepare(session, chat, messages, false))
  }

  /**
   * Each message of the history with its rewrites and stubs. A summary is made from these, since the originals of a
   * pruned history may no longer fit the window.
   */
  forSummary(chat: Chat, history: () => Promise<readonly Wire[]>): Promise<Map<Wire, Wire> | undefined> {
    return this.shielded(chat, 'summary', async session => {
      const messages = await history()
      const shortened = await this.#prepare(session, chat, messages, true)
      return new Map(messages.map((message, index) => [message, shortened[index] as Wire]))
    })
  }

  /** Reports the compactions that lie behind a summary among `messages`, also those made while the plugin was away. */
  async catchUp(chat: Chat, messages: readonly Wire[]): Promise<void> {
    const summaries = messages.flatMap(message => this.#format.summaryIn(message) ?? [])
    if (summaries.length === 0) return
    await this.shielded(chat, 'compaction', async (session, engine) => {
      const { parent } = await chat.facts()
      // A fork takes over its parent's notice with its first request.
      const isKnown = async (summary: string): Promise<boolean> =>
        summary.trim() === '' ||
        (await session.knowsSummary(summary)) ||
        (parent !== undefined && (await engine.session(parent).knowsSummary(summary)))
      if ((await Promise.all(summaries.map(isKnown))).every(Boolean)) return
      const itemsOf = (entries: readonly Logged[]): Item[] => messagesOf(entries).flatMap(this.#format.read)
      for (const { summary, hidden, kept } of follow(this.#format.readLog(await chat.log())).compactions.values())
        if (!(await isKnown(summary)))
          await session.compacted({ summary, hidden: itemsOf(hidden), kept: itemsOf(kept), head: 0 })
    })
  }

  async #prepare(session: HostSession, chat: Chat, messages: readonly Wire[], inPlace: boolean): Promise<Wire[]> {
    const [itemsByMessage, route] = [messages.map(this.#format.read), await chat.route()]
    const now = { prefixBound: bindingOf(this.#format, messages, route), restoreOnly: inPlace }
    const { changes, account, locale } = await session.request(flattened(itemsByMessage), route, now)
    for (const warning of warningsOf(account?.sent.off, locale)) this.engines.warn(warning)
    const made = inPlace ? changes.flatMap(withinMessage) : changes
    return outgoing(this.#format, messages, itemsByMessage, made).map(element => elementOf(messages, element) as Wire)
  }
}

/** A change without the messages that it would add or remove. */
function withinMessage({ before: _card, after: _notices, ...change }: Change): Change[] {
  return change.removed ? [] : [change]
}
