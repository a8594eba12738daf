import { LRUCache } from 'lru-cache'
import { RECALL_TOOL } from '../../core/base/marker.js'
import { servedAt } from '../../core/base/model-names.js'
import type { UsageReport } from '../../core/contract/events/history.js'
import type { Route } from '../../core/contract/route.js'
import { toStandardError } from '../../engines.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn, stringOf } from '../../formats/wire.js'
import type { Chat, ChatFacts } from '../agents/plugin.js'
import type { OpenCodeConfig, OpenCodeInput } from './host.js'

/** The longest reply that OpenCode asks for, and the most that it keeps free below a limit on input. */
const MOST_OUTPUT_TOKENS = 32_000
const MOST_RESERVED_TOKENS = 20_000
const REMEMBERED_SESSIONS = 256
const STRICT = { throwOnError: true }

/** Asks OpenCode's server about its sessions. The server answers only once all plugins have started. */
export class Chats {
  config: OpenCodeConfig = {}
  readonly #input: OpenCodeInput
  /** The last prompt of each session, which names its agent and its model. */
  readonly #prompts = new LRUCache<string, Wire>({ max: REMEMBERED_SESSIONS })
  #providers: Wire[] | undefined
  #agents: Wire[] | undefined

  constructor(input: OpenCodeInput) {
    this.#input = input
  }

  /** `history` is given where the hook has it. */
  of(id: string, history: readonly Wire[] = []): Chat {
    const { client, directory } = this.#input
    const last = history.map(({ info }) => fieldsOf(info)).findLast(({ role }) => role === 'user')
    if (last) this.#prompts.set(id, last)
    let facts: Promise<ChatFacts> | undefined
    return {
      id,
      folder: directory,
      facts: () => (facts ??= this.#facts(id)),
      route: () => this.#route(fieldsOf(this.#prompts.get(id)?.model)),
      log: async () => objectsIn((await client.session.messages({ ...STRICT, path: { id } })).data),
      tell(message: string): void {
        // `opencode run` shows no toasts, and standard error would spoil the screen of the others.
        if (process.argv.includes('run')) toStandardError(message)
        else client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => undefined)
      },
    }
  }

  async #facts(id: string): Promise<ChatFacts> {
    const { client } = this.#input
    const { parentID, version, permission } = fieldsOf((await client.session.get({ ...STRICT, path: { id } })).data)
    this.#agents ??= objectsIn((await client.app.agents(STRICT)).data)
    const prompt = this.#prompts.get(id) ?? {}
    const agent = this.#agents.find(({ name }) => name === prompt.agent)
    const rules = [...objectsIn(agent?.permission), ...objectsIn(permission)]
    return {
      version: stringOf(version),
      parent: stringOf(parentID) || undefined,
      isSubagent: Boolean(parentID),
      canRecall: allowsRecall(rules) && fieldsOf(prompt.tools)[RECALL_TOOL] !== false,
    }
  }

  async #route({ providerID, modelID }: Wire): Promise<Route> {
    this.#providers ??= objectsIn(fieldsOf((await this.#input.client.config.providers(STRICT)).data).providers)
    const { models, options } = this.#providers.find(({ id }) => id === providerID) ?? {}
    const { limit, api } = fieldsOf(fieldsOf(models)[stringOf(modelID)])
    return {
      provider: stringOf(providerID),
      model: stringOf(modelID),
      ...servedAt(stringOf(fieldsOf(options).baseURL ?? fieldsOf(api).url)),
      ...windowOf(fieldsOf(limit), this.config),
    }
  }
}

/** The last rule that names a tool decides. OpenCode hides the tool if that rule denies every call of it. */
function allowsRecall(rules: readonly Wire[]): boolean {
  const names = ({ permission }: Wire): boolean => {
    const pattern = stringOf(permission)
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.')
    return new RegExp(`^${pattern}$`).test(RECALL_TOOL)
  }
  const rule = rules.findLast(names)
  return !(rule?.action === 'deny' && rule.pattern === '*')
}

function windowOf({ context, input, output }: Wire, { compaction }: OpenCodeConfig): Route {
  const contextWindow = Number(context)
  if (!(contextWindow > 0)) return {}
  const reply = Math.min(Number(output) || MOST_OUTPUT_TOKENS, MOST_OUTPUT_TOKENS)
  const usable = input
    ? Number(input) - (compaction?.reserved ?? Math.min(MOST_RESERVED_TOKENS, reply))
    : contextWindow - reply
  const trigger = compaction?.auto === false ? contextWindow : usable
  return { contextWindow, ...(trigger > 0 && { trigger }) }
}

/** OpenCode counts cached input and reasoning apart. */
export function usageOf(tokens: unknown): UsageReport {
  const { input, output, reasoning, cache } = fieldsOf(tokens)
  const sum = (...counts: unknown[]): number =>
    counts.reduce<number>((all, one) => all + Math.max(0, Number(one) || 0), 0)
  const { read, write } = fieldsOf(cache)
  return {
    input: sum(input, read, write),
    cacheRead: sum(read),
    cacheWrite: sum(write),
    output: sum(output, reasoning),
  }
}
