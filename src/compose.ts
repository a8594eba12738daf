import { join, resolve } from 'node:path'
import { Container } from 'inversify'
import type { Engine } from './core/engine.js'
import { Notifier } from './core/notifications.js'
import { Pipeline } from './core/pipeline.js'
import { homeFolder, loadPolicy } from './core/policy/load.js'
import type { Policy } from './core/policy/policy.js'
import type { Preset, Settings } from './core/policy/settings.js'
import { RecentlyUsed } from './core/recently-used.js'
import { activeStrategies, KEYS, rejectDuplicates } from './core/registry.js'
import type { Services, Sink } from './core/services.js'
import { FileStore } from './core/store/file-store.js'
import { MemoryStore } from './core/store/memory-store.js'
import { archiveWithDeadline, storeWithDeadline } from './core/store/with-deadlines.js'
import type { Strategy } from './core/strategy.js'
import { estimateTokens } from './core/tokens/estimate.js'
import { endpointModel } from './models/endpoint.js'
import { densityArchive } from './sinks/archive/density-archive.js'
import { FileArchive } from './sinks/archive/file-archive.js'
import { MemoryArchive } from './sinks/archive/memory-archive.js'
import { ledgerSink } from './sinks/ledger.js'
import { metricsSink } from './sinks/metrics.js'
import { mirrorTo } from './sinks/mirror.js'
import { warningSink } from './sinks/warnings.js'
import { BUILT_IN_STRATEGIES } from './strategies/built-in.js'

const REMEMBERED_CONVERSATIONS = 256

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

  const onDisk = options.storage !== 'memory'
  const container = bindServices(options, policy, home)
  const store = storeWithDeadline(container.get(KEYS.store), policy.deadlineMs)
  const archive = archiveWithDeadline(container.get(KEYS.archive), policy.deadlineMs)
  const derived = onDisk ? [metricsSink(join(home, 'shadow'), store), ledgerSink(policy.ledgerDir, store)] : []
  for (const sink of [...derived, ...(options.sinks ?? [])]) container.bind(KEYS.sink).toConstantValue(sink)
  for (const strategy of strategies) container.bind(KEYS.strategy).toConstantValue(strategy)

  const [clock, notifier] = [container.get(KEYS.clock), new Notifier()]
  return {
    notices,
    notifier,
    workspace,
    pipeline: new Pipeline({
      store,
      sinks: container.getAll(KEYS.sink),
      notifier,
      clock,
      deadlineMs: policy.deadlineMs,
    }),
    mirror: onDisk && policy.mirror ? mirrorTo(policy.mirrorDir) : undefined,
    rebuild: async session => void (await Promise.all(derived.map(sink => sink.rebuild(session)))),
    runtime: {
      policy,
      store,
      clock,
      strategies: activeStrategies(container, policy),
      tokens: container.get(KEYS.tokens),
      model: container.get(KEYS.model, { optional: true }),
      conversations: new RecentlyUsed(REMEMBERED_CONVERSATIONS),
      archive,
      warnings: warningSink(archive, policy),
      legacyArchive: onDisk ? densityArchive(policy.archiveDir) : () => undefined,
    },
  }
}

function bindServices({ storage, services = {} }: GuardOptions, policy: Policy, home: string): Container {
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
  const model = policy.model ? endpointModel(policy.model, process.env) : services.model
  if (model) container.bind(KEYS.model).toConstantValue(model)
  return container
}
