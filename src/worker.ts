// The program that each worker process runs.
import { deserialize } from 'node:v8'
import workerpool from 'workerpool'
import { loadModules } from './config/modules.js'
import { estimateTokens } from './core/base/tokens/estimate.js'
import type { Task } from './core/contract/workers.js'
import { CHOOSE } from './core/entry/choose-apart.js'
import type { EntryRules } from './core/entry/circumstances.js'
import { Registry } from './core/policy/registry.js'
import type { Parts } from './core/policy/schema.js'
import { MATCH } from './core/recall/matches.js'
import { BUILT_IN_STRATEGIES } from './strategies/built-in.js'
import type { Job, Progress } from './workers/protocol.js'

const TASKS: readonly Task<never, unknown, EntryRules>[] = [CHOOSE, MATCH]
const SERVICES = { clock: { now: Date.now }, tokens: { count: estimateTokens } }

const report = (progress: Progress): void => workerpool.workerEmit(progress)

async function strategiesOf({ strategies }: Job): Promise<Parts['strategies']> {
  let parts: Parts = {
    strategies: BUILT_IN_STRATEGIES.filter(({ name }) => strategies.has(name) && !strategies.get(name)),
    sinks: [],
  }
  for (const [name, origin] of strategies)
    if (origin)
      parts = await loadModules(
        { given: { strategies: { [name]: origin } }, locate: () => name, base: origin.base },
        parts,
      )
  return parts.strategies
}

async function run(bytes: Uint8Array): Promise<unknown> {
  report({})
  const job: Job = deserialize(bytes)
  const { policy, input } = job
  const strategies = new Registry(await strategiesOf(job), BUILT_IN_STRATEGIES, SERVICES, policy)
  // A handler that some module added would keep a busy worker from being ended.
  process.removeAllListeners('SIGTERM')
  const rules = { policy, strategies, tokens: SERVICES.tokens, onTurn: (step: string): void => report({ step }) }
  return TASKS.find(({ name }) => name === job.task)?.run(input as never, rules)
}

workerpool.worker({ run })
