import { join, resolve } from 'node:path'
import { Container } from 'inversify'
import type { Engine } from './core/engine.js'
import { Notifier } from './core/notifications.js'
import { Pipeline } from './core/pipeline.js'
import { homeFolder, loadPolicy } from './core/policy/load.js'
import type { Policy } from './core/policy/policy.js'
import type { Preset, Settings } from './core/policy/settings.js'
import { activeStrategies, KEYS, rejectDuplicates } from './core/registry.js'
import type { Services, Sink } from './core/services.js'
import { FileStore } from './core/store/file-store.js'
import { MemoryStore } from './core/store/memory-store.js'
import { archiveWithDeadline, storeWithDeadline } from './core/store/with-deadlines.js'
import type { Strategy } from './core/strategy.js'
import { estimateTokens } from './core/tokens/estimate.js'
import { densityArchive } from './sinks/archive/density-archive.js'
import { FileArchive } from './sinks/archive/file-archive.js'
import { MemoryArchive } from './sinks/archive/memory-archive.js'
import { metricsSink } from './sinks/metrics.js'
import { BUILT_IN_STRATEGIES } from './strategies/built-in.js'

/** How to set up a guard. With none of these, and no policy file, it only measures. */
export interface GuardOptions {
  /** Settings that override the environment and the policy file. */
  readonly settings?: Settings
  /** The policy file. If absent, `strategies.yml` in the workspace or else the home folder. `false` reads no file and no settings from the environment. */
  readonly configFile?: string | false
  /** The project's folder. The working directory if absent. */
  readonly workspace?: string
  /** Where all is stored. `$DENSITY_HOME` if absent, or else `~/.density`. */
  readonly home?: string
  /** `memory` writes nothing to disk, so markers last only as long as the guard. */
  readonly storage?: 'files' | 'memory'
  /** Strategies to run beside the built-in ones. */
  readonly strategies?: readonly Strategy[]
  /** Sinks to feed beside the built-in ones. */
  readonly sinks?: readonly Sink[]
  /** Services to bind in place of the built-in ones. */
  readonly services?: Partial<Services>
}

/** The composition root. `preset` is where a host starts from when the user names none. */
export async function compose(options: GuardOptions, preset?: Preset): Promise<Engine> {
  const strategies = [...BUILT_IN_STRATEGIES, ...(options.strategies ?? [])]
  rejectDuplicates(strategies)
  const home = options.home === undefined ? homeFolder(process.env) : resolve(options.home)
  const workspace = resolve(options.workspace ?? '.')
  const sources = {
    settings: options.settings,
    configFile: options.configFile,
    workspace,
    home,
    env: process.env,
    preset,
  }
  const { policy, notices } = await loadPolicy(sources, strategies)

  const container = bindServices(options, policy, home)
  for (const strategy of strategies) container.bind(KEYS.strategy).toConstantValue(strategy)

  const store = storeWithDeadline(container.get(KEYS.store), policy.deadlineMs)
  const notifier = new Notifier()
  const sinks = container.getAll(KEYS.sink)
  return {
    notices,
    notifier,
    pipeline: new Pipeline({ store, sinks, notifier, clock: container.get(KEYS.clock), deadlineMs: policy.deadlineMs }),
    runtime: {
      policy,
      store,
      strategies: activeStrategies(container, policy),
      tokens: container.get(KEYS.tokens),
      archive: archiveWithDeadline(container.get(KEYS.archive), policy.deadlineMs),
      legacyArchive: options.storage === 'memory' ? () => undefined : densityArchive(policy.archiveDir),
    },
  }
}

function bindServices({ storage, services = {}, sinks = [] }: GuardOptions, policy: Policy, home: string): Container {
  const onDisk = storage !== 'memory'
  const container = new Container()
  container
    .bind(KEYS.store)
    .toConstantValue(services.store ?? (onDisk ? new FileStore(join(home, 'events')) : new MemoryStore()))
  container
    .bind(KEYS.archive)
    .toConstantValue(services.archive ?? (onDisk ? new FileArchive(policy.archiveDir) : new MemoryArchive()))
  container.bind(KEYS.clock).toConstantValue(services.clock ?? { now: Date.now })
  container.bind(KEYS.tokens).toConstantValue(services.tokens ?? { count: estimateTokens })
  const builtIn = onDisk ? [metricsSink(join(home, 'shadow'))] : []
  for (const sink of [...builtIn, ...sinks]) container.bind(KEYS.sink).toConstantValue(sink)
  return container
}
