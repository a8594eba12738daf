import { resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { InputError } from '../../core/base/errors.js'
import { describeFailure } from '../../core/contract/notifications.js'
import { rewritesEntries } from '../../core/contract/policy.js'
import type { Model, ModelReply } from '../../core/contract/services.js'
import type { Settings } from '../../core/contract/settings.js'
import { callTool } from '../../core/contract/tools.js'
import { Engines } from '../../engines.js'
import { packageVersion } from '../../files/package-root.js'
import { textArguments } from '../../formats/gptme/text-tools.js'
import type { CompactionReport } from '../../formats/messages/compaction.js'
import { readCompaction } from '../../formats/messages/compaction.js'
import { readUsage } from '../../formats/messages/usage.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import type { Ask } from './channel.js'
import { History } from './history.js'
import { prepare, type Turn } from './prepare.js'
import { rawCommandsOf, trimmerSettings } from './trimmer.js'

const REMEMBERED_SESSIONS = 64
/** One request may wait for the store, for strategies and for a summary, each up to its deadline. */
const DEADLINES_PER_REQUEST = 3
const LEAST_TIMEOUT_MS = 5000

const OPERATIONS: Record<string, (request: Wire, turn: Turn) => Promise<Wire>> = {
  prepare,
  async tools(_, { open }): Promise<Wire> {
    const session = open()
    await session.catchUp()
    return { tools: session.tools() }
  },
  async call({ tool, arguments: given }, { open }): Promise<Wire> {
    const args = typeof given === 'string' ? textArguments(stringOf(tool), given) : given
    return { ...(await callTool(open(), stringOf(tool), args)) }
  },
  async check({ tool, arguments: args }, { open }): Promise<Wire> {
    const refusal = await open().refusalOf({ tool: stringOf(tool), args })
    return refusal === undefined ? {} : { refusal }
  },
  async command({ name, line }, { open }): Promise<Wire> {
    if (name !== 'anchor' && name !== 'density') throw new InputError('"name" must be "anchor" or "density"')
    return { ...(await open().command(name, stringOf(line))) }
  },
  async summarizing(_, { open }): Promise<Wire> {
    return { note: await open().summaryNote() }
  },
  async usage(request, { open }): Promise<Wire> {
    const usage = readUsage(request.usage)
    if (usage) await open().usage(usage)
    return {}
  },
  async compacted(request, { open }): Promise<Wire> {
    const compaction = readCompaction(request as unknown as CompactionReport)
    return { ...(await open({ recall: request.canRecall !== false }).compacted(compaction)) }
  },
}

/** The requests of the line protocol, for one host process. */
export class Bridge {
  #host:
    | { readonly engines: Engines; readonly name: string; readonly rawCommands: string[]; readonly hasModel: boolean }
    | undefined
  #problemsTold = 0
  readonly #histories = new LRUCache<string, History>({ max: REMEMBERED_SESSIONS })

  async handle(request: Wire, ask: Ask): Promise<Wire> {
    const [op, workspace] = [stringOf(request.op), resolve(stringOf(request.workspace))]
    if (op === 'hello') return this.#hello(request, workspace)
    const operation = Object.hasOwn(OPERATIONS, op) ? OPERATIONS[op] : undefined
    if (!operation) throw new InputError(`"op" must be one of hello, ${Object.keys(OPERATIONS).join(', ')}`)
    if (!this.#host) throw new InputError('the first request must be "hello"')
    const session = stringOf(request.session)
    if (session === '') throw new InputError('"session" must be text, and not empty')
    const { engines, name, rawCommands, hasModel } = this.#host
    const history = this.#histories.get(session) ?? new History()
    this.#histories.set(session, history)
    const [engine, model] = [await engines.for(workspace), hasModel ? hostModel(ask) : undefined]
    const origin = { host: name, folder: workspace, name: session }
    const open: Turn['open'] = can => engine.session(session, { origin, model, can: { listTools: 'once', ...can } })
    const reply = await operation(request, { open, history, rawCommands, ask })
    const problems = engines.problems.slice(this.#problemsTold)
    this.#problemsTold += problems.length
    return problems.length > 0 ? { ...reply, problems } : reply
  }

  async close(): Promise<void> {
    await this.#host?.engines.close()
  }

  async #hello({ host, settings, trimmer, hasModel }: Wire, workspace: string): Promise<Wire> {
    if (this.#host) throw new InputError('"hello" was said already')
    const engines: Engines = new Engines(
      { ...trimmerSettings(trimmer, process.env), ...(fieldsOf(settings) as Settings) },
      engine => engine.on('failure', failure => engines.note(describeFailure(failure, engine.userLocale()))),
    )
    this.#host = {
      engines,
      name: stringOf(host) || 'bridge',
      rawCommands: rawCommandsOf(trimmer),
      hasModel: hasModel === true,
    }
    const policy = (await engines.for(workspace)).policy()
    return {
      version: packageVersion(),
      timeoutMs: Math.max(LEAST_TIMEOUT_MS, policy.deadlineMs * DEADLINES_PER_REQUEST),
      rewrites: rewritesEntries(policy),
    }
  }
}

function hostModel(ask: Ask): Model {
  return {
    async complete({ system, prompt, maxTokens }): Promise<ModelReply> {
      const { text, finished, tokens } = fieldsOf(await ask('model', { system, prompt, maxTokens }))
      return { text: stringOf(text), finished: finished === true, ...(typeof tokens === 'number' && { tokens }) }
    },
  }
}
