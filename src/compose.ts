import { resolve } from 'node:path'
import { Container, type ServiceIdentifier } from 'inversify'
import { followPolicy, type LivePolicy } from './config/live.js'
import type { LoadedPolicy } from './config/load.js'
import { originOf } from './config/modules.js'
import { inputError } from './core/base/errors.js'
import { estimateTokens } from './core/base/tokens/estimate.js'
import type { Engine } from './core/contract/engine.js'
import type { Services } from './core/contract/services.js'
import type { Preset, Settings } from './core/contract/settings.js'
import type { BoundSink, Sink } from './core/contract/sink.js'
import type { Strategy } from './core/contract/strategies/strategy.js'
import { bindSink, Registry } from './core/policy/registry.js'
import type { HolderOf } from './core/recall/originals.js'
import { Memos } from './core/request/memos.js'
import type { Core } from './core/session/core.js'
import { engineOn } from './core/session/engine.js'
import { mending } from './core/session/mending.js'
import { Notifier } from './core/state/notifier.js'
import { Pipeline } from './core/state/pipeline.js'
import type { Runtime } from './core/state/runtime.js'
import { homeFolder } from './files/paths.js'
import { EndpointModel } from './models/endpoint.js'
import { densityArchive } from './sinks/archive/density-archive.js'
import { MemoryArchive } from './sinks/archive/memory-archive.js'
import { ledgerSink } from './sinks/ledger.js'
import { metricsSink } from './sinks/metrics.js'
import { writeMirror } from './sinks/mirror.js'
import { sweepSink } from './sinks/sweeps.js'
import { warningSink } from './sinks/warnings.js'
import { metricsFolder, openStorage } from './storage.js'
import { fileList, listPath } from './stores/anchor-file.js'
import { guardedArchive, guardedStore } from './stores/guarded.js'
import { MemoryLists } from './stores/memory-lists.js'
import { MemoryStore } from './stores/memory-store.js'
import { BUILT_IN_STRATEGIES } from './strategies/built-in.js'
import { workersFor } from './workers/for-policy.js'
import { WorkerPool } from './workers/pool.js'
import type { Job } from './workers/protocol.js'

/** The keys under which the container holds each service. `strategy` and `sink` are bound many times. */
const KEYS: { readonly [Name in keyof Services]: ServiceIdentifier<Services[Name]> } & {
  readonly strategy: ServiceIdentifier<Strategy>
  readonly sink: ServiceIdentifier<BoundSink>
} = {
  store: Symbol.for('density-guard/store'),
  archive: Symbol.for('density-guard/archive'),
  clock: Symbol.for('density-guard/clock'),
  tokens: Symbol.for('density-guard/tokens'),
  model: Symbol.for('density-guard/model'),
  strategy: Symbol.for('density-guard/strategy'),
  sink: Symbol.for('density-guard/sink'),
}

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
  /** `memory` writes nothing to disk, so markers and edits of the anchor lists last only as long as the guard. */
  readonly storage?: 'files' | 'memory'
  /** Strategies to run beside the built-in ones. */
  readonly strategies?: readonly Strategy[]
  /** Sinks to feed beside the built-in ones. */
  readonly sinks?: readonly Sink[]
  /** Services to bind in place of the built-in ones. */
  readonly services?: Partial<Services>
}

/** What a host adds to its user's options. */
export interface HostOptions {
  /** Where it starts from when the user names no preset. */
  readonly preset?: Preset
  /** Under a broken policy, start all the same and only measure, until the file is mended. */
  readonly lenient?: boolean
  /** Where the user wrote the host's own settings, for errors to name. */
  readonly settingsPlace?: string | undefined
  /** A trial on recorded input: the policy file is read once, and the user's sinks are not fed. */
  readonly trial?: boolean
  /** Feed them in a trial too. */
  readonly feedsSinks?: boolean
  /** The built-in strategies, if not all. */
  readonly builtIns?: readonly Strategy[]
}

/** An engine with its insides, for the command line, the lab and upkeep. */
export interface Assembly extends Engine {
  /** As the policy in force now has it. */
  readonly runtime: Runtime
  readonly memos: Core['memos']
  readonly home: string
  /** The policy in force, with what it was made from. */
  loaded(): LoadedPolicy
  /** The runtime for one recall, which sees to the texts that the archive has lost. */
  mending(holderOf?: HolderOf): Runtime
  /** Makes a session's ledger and metrics again from its events. */
  rebuild(session: string): Promise<void>
}

/** An engine for a host, which gets no more than that. */
export const startEngine: (options: GuardOptions, host?: HostOptions) => Promise<Engine> = compose

/** The composition root. */
export async function compose(options: GuardOptions, host: HostOptions = {}): Promise<Assembly> {
  const home = options.home === undefined ? homeFolder(process.env) : resolve(options.home)
  const workspace = resolve(options.workspace ?? '.')
  const { settings, configFile } = options
  const sources = {
    settings,
    configFile,
    workspace,
    home,
    env: process.env,
    preset: host.preset,
    settingsPlace: host.settingsPlace,
  }
  const given = {
    strategies: [...(host.builtIns ?? BUILT_IN_STRATEGIES), ...(options.strategies ?? [])],
    sinks: options.sinks ?? [],
  }
  const live = await followPolicy(sources, given, host.lenient === true)
  const first = live.current

  const { policy } = first
  const onDisk = options.storage !== 'memory'
  const storage = onDisk
    ? await openStorage(policy, home)
    : { store: new MemoryStore(), archive: new MemoryArchive(), release: async (): Promise<void> => undefined }
  const container = bindServices(storage, options.services)
  const store = guardedStore(container.get(KEYS.store), policy.deadlineMs)
  const archive = guardedArchive(container.get(KEYS.archive), policy.deadlineMs)
  // A process on a shared database keeps nothing of its own; `stats` folds the ledger from the events.
  const derived =
    onDisk && policy.store === 'files'
      ? [metricsSink(metricsFolder(home), store), ledgerSink(policy.ledgerDir, store)]
      : []
  const own =
    host.trial && !host.feedsSinks ? [] : first.parts.sinks.flatMap(sink => bindSink(sink, policy, archive) ?? [])
  const isOurs = !options.services?.store && !options.services?.archive
  const sweeps = onDisk
    ? [
        sweepSink(
          () => live.current.policy,
          home,
          isOurs,
          () => live.locale,
        ),
      ]
    : []
  for (const sink of [...derived, ...sweeps, ...own]) container.bind(KEYS.sink).toConstantValue(sink)

  const lasting = {
    store,
    archive,
    clock: container.get(KEYS.clock),
    tokens: container.get(KEYS.tokens),
    legacyArchive: onDisk ? densityArchive(policy.archiveDir) : () => undefined,
    mirror: onDisk ? writeMirror : undefined,
  }
  const notifier = new Notifier()
  const pool = new WorkerPool(policy, message => notifier.emit('failure', { part: 'workers', message }, ''))
  const lists = new MemoryLists()
  const runtime = oncePerPolicy(live, loaded => ({
    ...lasting,
    ...underPolicy(loaded, container),
    policy: loaded.policy,
    workers: workersFor(pool, loaded.policy, portable(loaded.parts.strategies, options.services)),
    warnings: warningSink(archive, loaded.policy),
    anchorList: (scope, folder = workspace) => {
      const list = fileList(listPath(scope, loaded.policy.anchorsFile, folder))
      return onDisk ? list : lists.over(list)
    },
  }))
  const pipeline = new Pipeline({
    store,
    sinks: container.getAll(KEYS.sink),
    notifier,
    clock: lasting.clock,
    deadlineMs: policy.deadlineMs,
    release: async () => void (await Promise.all([pool.close(), storage.release()])),
    refresh: async () => (host.trial ? [] : (await live.refresh()).map(notice => inputError(notice, live.locale))),
    runtime,
  })
  const memos = new Memos()
  const core = { pipeline, notifier, memos, runtime, userLocale: () => live.locale }
  return {
    ...engineOn(
      core,
      first.notices.map(notice => notice[live.locale]),
    ),
    get runtime(): Runtime {
      return runtime()
    },
    memos,
    home,
    mending: holderOf => mending(core, runtime(), holderOf),
    loaded: () => live.current,
    rebuild: async session => void (await Promise.all(derived.map(sink => sink.rebuild(session)))),
  }
}

function bindServices(storage: Pick<Services, 'store' | 'archive'>, services: Partial<Services> = {}): Container {
  const container = new Container()
  container.bind(KEYS.store).toConstantValue(services.store ?? storage.store)
  container.bind(KEYS.archive).toConstantValue(services.archive ?? storage.archive)
  container.bind(KEYS.clock).toConstantValue(services.clock ?? { now: Date.now })
  container.bind(KEYS.tokens).toConstantValue(services.tokens ?? { count: estimateTokens })
  if (services.model) container.bind(KEYS.model).toConstantValue(services.model)
  return container
}

/** Each state of the policy gets a child container, with its strategies and its model. */
function underPolicy({ policy, parts }: LoadedPolicy, services: Container): Pick<Runtime, 'strategies' | 'model'> {
  const container = new Container({ parent: services })
  for (const strategy of parts.strategies) container.bind(KEYS.strategy).toConstantValue(strategy)
  if (policy.model) container.bind(KEYS.model).toConstantValue(new EndpointModel(policy.model, process.env))
  const lent = { clock: container.get(KEYS.clock), tokens: container.get(KEYS.tokens) }
  return {
    strategies: new Registry(container.getAll(KEYS.strategy), BUILT_IN_STRATEGIES, lent, policy),
    model: container.get(KEYS.model, { optional: true }),
  }
}

/** A worker has the built-in strategies and services, and can load modules. What was given in code stays in this process. */
function portable(strategies: readonly Strategy[], { tokens, clock }: Partial<Services> = {}): Job['strategies'] {
  const canGo = (strategy: Strategy): boolean =>
    (BUILT_IN_STRATEGIES.includes(strategy) || originOf(strategy) !== undefined) &&
    !tokens &&
    !(clock && strategy.needs?.includes('clock'))
  return new Map(strategies.filter(canGo).map(strategy => [strategy.name, originOf(strategy)]))
}

function oncePerPolicy(live: LivePolicy, make: (loaded: LoadedPolicy) => Runtime): () => Runtime {
  let made: { readonly from: LoadedPolicy; readonly runtime: Runtime } | undefined
  return () => {
    if (made?.from !== live.current) made = { from: live.current, runtime: make(live.current) }
    return made.runtime
  }
}
