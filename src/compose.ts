import { resolve } from 'node:path'
import { Container, type ServiceIdentifier } from 'inversify'
import { LRUCache } from 'lru-cache'
import { LivePolicy, stampOf } from './config/live.js'
import type { LoadedPolicy } from './config/load.js'
import { loadPolicy } from './config/load.js'
import { messageOf } from './core/base/errors.js'
import { estimateTokens } from './core/base/tokens/estimate.js'
import type { Policy } from './core/contract/policy.js'
import type { Model, Services } from './core/contract/services.js'
import type { Preset, Settings } from './core/contract/settings.js'
import type { BoundSink, Sink } from './core/contract/sink.js'
import type { Strategy } from './core/contract/strategies/strategy.js'
import type { Engine } from './core/engine.js'
import { bindSink, Registry } from './core/policy/registry.js'
import { Notifier } from './core/state/notifier.js'
import { Pipeline } from './core/state/pipeline.js'
import type { Runtime } from './core/state/runtime.js'
import { homeFolder } from './files/paths.js'
import { endpointModel } from './models/endpoint.js'
import { densityArchive } from './sinks/archive/density-archive.js'
import { MemoryArchive } from './sinks/archive/memory-archive.js'
import { ledgerSink } from './sinks/ledger.js'
import { metricsSink } from './sinks/metrics.js'
import { writeMirror } from './sinks/mirror.js'
import { warningSink } from './sinks/warnings.js'
import { metricsFolder, openStorage } from './storage.js'
import { guardedArchive, guardedStore } from './stores/guarded.js'
import { MemoryStore } from './stores/memory-store.js'
import { BUILT_IN_STRATEGIES } from './strategies/built-in.js'

const REMEMBERED_CONVERSATIONS = 256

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
  /** `memory` writes nothing to disk, so markers last only as long as the guard. */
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
  /** A trial on recorded input: the policy file is read once, and the user's sinks are not fed. */
  readonly trial?: boolean
  /** The built-in strategies, if not all. */
  readonly builtIns?: readonly Strategy[]
}

/** The composition root. */
export async function compose(options: GuardOptions, host: HostOptions = {}): Promise<Engine> {
  const home = options.home === undefined ? homeFolder(process.env) : resolve(options.home)
  const workspace = resolve(options.workspace ?? '.')
  const { settings, configFile } = options
  const sources = { settings, configFile, workspace, home, env: process.env, preset: host.preset }
  const given = {
    strategies: [...(host.builtIns ?? BUILT_IN_STRATEGIES), ...(options.strategies ?? [])],
    sinks: options.sinks ?? [],
  }
  const stamp = stampOf(sources)
  const first = await loadPolicy(sources, given).catch(async (error: unknown) => {
    if (!host.lenient) throw error
    // The broken settings may have protected a tool or turned writing off, so nothing is rewritten without them.
    const measuring = await loadPolicy({ ...sources, settings: {}, configFile: false, preset: undefined }, given)
    return { ...measuring, notices: [`${messageOf(error)}\nUntil that is mended, results are only measured.`] }
  })
  const live = new LivePolicy(first, stamp, sources, given)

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
  const own = host.trial ? [] : first.parts.sinks.flatMap(sink => bindSink(sink, policy, archive) ?? [])
  for (const sink of [...derived, ...own]) container.bind(KEYS.sink).toConstantValue(sink)

  const [clock, notifier] = [container.get(KEYS.clock), new Notifier()]
  const underPolicy = oncePerPolicy(live, container)
  return {
    notices: first.notices,
    notifier,
    workspace,
    home,
    loaded: () => live.current,
    pipeline: new Pipeline({
      store,
      sinks: container.getAll(KEYS.sink),
      notifier,
      clock,
      deadlineMs: policy.deadlineMs,
      release: storage.release,
      refresh: async () => (host.trial ? [] : live.refresh()),
    }),
    mirror(session, request): void {
      if (onDisk && live.current.policy.mirror) writeMirror(live.current.policy, session, request)
    },
    rebuild: async session => void (await Promise.all(derived.map(sink => sink.rebuild(session)))),
    runtime: {
      get policy(): Policy {
        return live.current.policy
      },
      get strategies(): Registry {
        return underPolicy().strategies
      },
      get model(): Model | undefined {
        return underPolicy().model
      },
      store,
      clock,
      tokens: container.get(KEYS.tokens),
      conversations: new LRUCache({ max: REMEMBERED_CONVERSATIONS }),
      archive,
      warnings: warningSink(archive, () => live.current.policy),
      legacyArchive: onDisk ? densityArchive(policy.archiveDir) : () => undefined,
    },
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

type UnderPolicy = Pick<Runtime, 'strategies' | 'model'>

/** Each state of the policy gets a child container, with its strategies and its model. */
function oncePerPolicy(live: LivePolicy, services: Container): () => UnderPolicy {
  let made: { readonly from: LoadedPolicy; readonly parts: UnderPolicy } | undefined
  return () => {
    if (made?.from === live.current) return made.parts
    const { policy, parts } = live.current
    const container = new Container({ parent: services })
    for (const strategy of parts.strategies) container.bind(KEYS.strategy).toConstantValue(strategy)
    if (policy.model) container.bind(KEYS.model).toConstantValue(endpointModel(policy.model, process.env))
    const model = container.get(KEYS.model, { optional: true })
    const lent = { clock: container.get(KEYS.clock), tokens: container.get(KEYS.tokens) }
    made = {
      from: live.current,
      parts: { strategies: new Registry(container.getAll(KEYS.strategy), lent, policy), model },
    }
    return made.parts
  }
}
