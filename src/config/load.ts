import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Policy } from '../core/contract/policy.js'
import type { Layer, Locate, Preset, Settings } from '../core/contract/settings.js'
import { checkSettings } from '../core/policy/check.js'
import { checkParts } from '../core/policy/parts.js'
import { resolvePolicy, withPreset } from '../core/policy/policy.js'
import type { Parts } from '../core/policy/schema.js'
import { absolute, isInside } from '../files/paths.js'
import { loadModules, withoutModules } from './modules.js'
import { isTrusted } from './trust.js'

export const POLICY_FILE = 'strategies.yml'
export const PATH_KEYS = ['archiveDir', 'ledgerDir', 'mirrorDir', 'anchorsFile'] as const

export interface PolicySources {
  /** From flags, a host's settings or an embedder. They override all else. */
  readonly settings: unknown
  /** `false` reads no file and no environment. */
  readonly configFile: string | false | undefined
  readonly workspace: string
  readonly home: string
  readonly env: NodeJS.ProcessEnv
  /** The preset to start from when no source names one. */
  readonly preset: Preset | undefined
}

export interface LoadedPolicy {
  readonly policy: Policy
  /** What it was made from, weakest first. */
  readonly layers: readonly Layer[]
  /** The given parts, and those that the policy loaded. */
  readonly parts: Parts
  readonly file: string | undefined
  /** Settings that were passed over, and why. */
  readonly notices: readonly string[]
}

/** One source, not yet checked. */
interface Source {
  readonly given: unknown
  readonly locate: Locate
  /** Where its relative paths start. */
  readonly base: string
  readonly trusted: boolean
}

const TRUST_ADVICE = 'Run `density-guard trust` there to allow it.'

/** In gptme's plugin the variable summarises each result as it leaves the newest five. Any setting of `timing` is stronger. */
const SLIDING: Layer = {
  locate: () => 'GPTME_SUMMARIZE_TOOL_OUTPUTS',
  settings: { strategies: { pruner: { options: { timing: 'sliding' } } } },
}

/** The places of the policy file. The first that exists is read. */
export function policyFiles({ configFile, workspace, home }: PolicySources): string[] {
  if (configFile === false) return []
  return configFile ? [resolve(configFile)] : [join(workspace, POLICY_FILE), join(home, POLICY_FILE)]
}

/** @throws InputError for a source that cannot be read or does not fit the schema, or a module that does not load. */
export async function loadPolicy(sources: PolicySources, given: Parts): Promise<LoadedPolicy> {
  const { configFile, workspace, home } = sources
  const file = policyFiles(sources).find(path => configFile || existsSync(path))
  const notices: string[] = []
  const unchecked: Source[] = [
    ...(file ? [await fileSource(file, sources, notices)] : []),
    ...(configFile === false ? [] : [environmentSource(sources.env)]),
    { given: sources.settings, locate: () => 'settings', base: workspace, trusted: true },
  ]
  let parts = checkParts(given)
  for (const source of unchecked) parts = await loadModules(source, parts)
  const own: Layer[] = []
  for (const { given: values, locate, base, trusted } of unchecked) {
    const settings = withAbsolutePaths(await checkSettings(values, parts, locate), base)
    own.push({ locate, settings: trusted ? settings : confined(settings, workspace, locate, notices) })
  }
  const isArticle = configFile !== false && readSwitch(sources.env.GPTME_SUMMARIZE_TOOL_OUTPUTS) === true
  const layers = withPreset(isArticle ? [SLIDING, ...own] : own, sources.preset)
  return { policy: resolvePolicy(layers, home), layers, parts, file, notices }
}

/** Cloning a repository must never run its code. */
async function fileSource(
  path: string,
  { configFile, workspace, home }: PolicySources,
  notices: string[],
): Promise<Source> {
  const { given, locate } = (await import('./yaml-file.js')).readPolicyFile(path)
  const trusted = Boolean(configFile) || path === join(home, POLICY_FILE) || isTrusted(workspace, home)
  const skip = (keys: string[], module: unknown): number =>
    notices.push(
      `${locate(keys)}: "${keys[1]}" is skipped: it would run ${JSON.stringify(module)} from a workspace that is not trusted. ${TRUST_ADVICE}`,
    )
  return { given: trusted ? given : withoutModules(given, skip), locate, base: dirname(path), trusted }
}

/** Nor may it send text elsewhere. */
function confined(given: Settings, workspace: string, locate: Locate, notices: string[]): Settings {
  const settings = { ...given }
  const outside = PATH_KEYS.filter(key => settings[key] && !isInside(settings[key], workspace))
  for (const key of [
    ...outside,
    ...(['model', 'store'] as const).filter(key => settings[key] && settings[key] !== 'files'),
  ]) {
    delete settings[key]
    notices.push(
      `${locate([key])}: "${key}" is ignored: it leads out of a workspace that is not trusted. ${TRUST_ADVICE}`,
    )
  }
  return settings
}

function environmentSource(env: NodeJS.ProcessEnv): Source {
  // The variable is gptme's, which takes any other value for off.
  const summarize = readSwitch(env.GPTME_SUMMARIZE_TOOL_OUTPUTS)
  const given = {
    mode: env.DENSITY_MODE || undefined,
    write: readSwitch(env.DENSITY_WRITE),
    policy: env.DENSITY_POLICY || undefined,
    locale: env.DENSITY_LOCALE || undefined,
    store: env.DENSITY_STORE || undefined,
    strategies: summarize === undefined ? undefined : { summarizer: { enabled: summarize === true } },
  }
  const locate: Locate = ([key = '']) =>
    key === 'strategies' ? 'GPTME_SUMMARIZE_TOOL_OUTPUTS' : `DENSITY_${key.toUpperCase()}`
  return { given, locate, base: '.', trusted: true }
}

/** A value that is neither on nor off comes back as it is, for the schema to refuse. */
function readSwitch(value: string | undefined): boolean | string | undefined {
  if (!value) return undefined
  return /^(?:1|true|yes|on)$/i.test(value) || (/^(?:0|false|no|off)$/i.test(value) ? false : value)
}

function withAbsolutePaths(settings: Settings, base: string): Settings {
  const folders = PATH_KEYS.flatMap(key => (!settings[key] ? [] : [[key, absolute(settings[key], base)]]))
  return { ...settings, ...Object.fromEntries(folders) }
}
