import { type Command, InvalidArgumentError, Option } from 'commander'
import { LRUCache } from 'lru-cache'
import type { Assembly } from '../compose.js'
import { compose, type GuardOptions } from '../compose.js'
import { settingsWith } from '../config/dotted.js'
import { PRICE_TABLES } from '../core/base/cost.js'
import type { Locale } from '../core/base/locale.js'
import { describeFailure } from '../core/contract/notifications.js'
import type { PolicyLevel, Preset } from '../core/contract/settings.js'
import { KEY_SCHEMAS } from '../core/policy/schema.js'
import { tell } from './io.js'

export { terminalLocale } from '../config/user-locale.js'

/** In an outage a server fails the same way on every request. */
const REPEAT_MS = 60_000

export interface PolicyFlags {
  /** `false` reads no file and no variable. */
  readonly config?: string | false
  readonly set?: readonly string[]
  readonly store?: string
  readonly preset?: Preset
  readonly policy?: PolicyLevel
  readonly locale?: Locale | 'auto'
}

function choiceOption(flags: string, description: string, key: keyof typeof KEY_SCHEMAS): Option {
  return new Option(flags, description).choices(KEY_SCHEMAS[key].enum?.map(String) ?? [])
}

export function presetOption(): Option {
  return choiceOption('--preset <name>', 'the preset to start from', 'extends')
}

export function localeOption(): Option {
  return choiceOption('--locale <language>', 'the language of the output', 'locale')
}

export function pricesOption(): Option {
  return new Option('--prices <table>', 'what tokens cost (default: by the recorded model)').choices(
    Object.keys(PRICE_TABLES),
  )
}

export function contextWindowOption(): Option {
  return new Option('--context-window <tokens>', 'keep each request under this size (default: as recorded)').argParser(
    given => {
      if (/^[1-9]\d{0,11}$/.test(given)) return Number(given)
      throw new InvalidArgumentError('It must be a whole number of tokens, such as 128000.')
    },
  )
}

export function numberOption(flags: string, description: string, fallback: number | undefined, most: number): Option {
  return new Option(flags, description).default(fallback).argParser(given => {
    if (/^\d+(?:\.\d+)?%?$/.test(given) && Number.parseFloat(given) <= most) return Number.parseFloat(given)
    throw new InvalidArgumentError(`It must be a number from 0 to ${most}.`)
  })
}

export function portOption(fallback: number): Option {
  return numberOption('--port <number>', 'the port; 0 picks a free one', fallback, 65_535)
}

export function setOption(): Option {
  return new Option('--set <key=value>', 'a value of the policy, by its dotted key; may be repeated').argParser(
    (given, earlier: readonly string[] = []) => [...earlier, given],
  )
}

/** For commands that read what is stored. */
export function withConfigFlags(command: Command): Command {
  return command
    .option('--config <file>', 'the policy file (default: strategies.yml here, else in the home folder)')
    .option('--store <url>', '"files", or a postgres:// URL')
    .addOption(setOption())
    .addOption(localeOption())
}

/** For commands that run strategies. */
export function withPolicyFlags(command: Command): Command {
  return withConfigFlags(command)
    .addOption(presetOption())
    .addOption(choiceOption('--policy <level>', 'how much a rewrite may lose', 'policy'))
}

/** A flag of its own is stronger than `--set`. */
export async function guardOptions(
  { config, set, store, preset, policy, locale }: PolicyFlags,
  options: GuardOptions,
): Promise<GuardOptions> {
  // The YAML reader takes long to load.
  const assigned = set ? set.map((await import('../config/yaml-file.js')).readAssignment) : []
  const flags = Object.entries({ extends: preset, store, policy, locale, ...options.settings })
  const settings = settingsWith(Object.fromEntries([...assigned, ...flags.filter(([, value]) => value !== undefined)]))
  return { ...options, settings, ...(config !== undefined && { configFile: config }) }
}

/** Runs a command's work on an engine that starts from `recommended`, and closes it. */
export async function withEngine<T>(
  flags: PolicyFlags & { readonly sinks?: boolean },
  work: (engine: Assembly) => Promise<T>,
  options: GuardOptions = {},
  tellFailure: (line: string) => void = tell,
): Promise<T> {
  const engine = await compose(await guardOptions(flags, options), {
    preset: 'recommended',
    trial: options.storage === 'memory',
    feedsSinks: flags.sinks === true,
  })
  for (const notice of engine.notices) tell(notice)
  const toldAt = new LRUCache<string, number>({ max: 100 })
  engine.on('failure', failure => {
    const line = describeFailure(failure, engine.userLocale())
    if (performance.now() - (toldAt.get(line) ?? -Infinity) < REPEAT_MS) return
    toldAt.set(line, performance.now())
    tellFailure(line)
  })
  try {
    return await work(engine)
  } finally {
    await engine.close()
  }
}
