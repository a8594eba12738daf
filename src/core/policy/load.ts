import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type { Strategy } from '../strategy.js'
import { checkSettings } from './check.js'
import { type Policy, resolvePolicy } from './policy.js'
import type { Layer, Preset, Settings } from './settings.js'
import { isInside, isTrusted } from './trust.js'

export const POLICY_FILE = 'strategies.yml'
const PATH_KEYS = ['archiveDir', 'ledgerDir', 'mirrorDir', 'anchorsFile'] as const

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
  /** Settings that were passed over, and why. */
  readonly notices: readonly string[]
}

export function homeFolder(env: NodeJS.ProcessEnv): string {
  return env.DENSITY_HOME ? absolute(env.DENSITY_HOME, '.') : join(homedir(), '.density')
}

/** @throws InputError for a source that cannot be read or does not fit the schema. */
export async function loadPolicy(sources: PolicySources, strategies: readonly Strategy[]): Promise<LoadedPolicy> {
  const notices: string[] = []
  const layers: Layer[] = []
  if (sources.configFile !== false) {
    const file = await fileLayer(sources, strategies, notices)
    if (file) layers.push(file)
    layers.push(await environmentLayer(sources.env, strategies))
  }
  const settings = await checkSettings(sources.settings, strategies, () => 'settings')
  layers.push({ source: 'settings', settings: withAbsolutePaths(settings, sources.workspace) })
  return { policy: resolvePolicy(layers, sources.home, sources.preset), notices }
}

async function fileLayer(
  sources: PolicySources,
  strategies: readonly Strategy[],
  notices: string[],
): Promise<Layer | undefined> {
  const { configFile, workspace, home } = sources
  const inHome = join(home, POLICY_FILE)
  const path = configFile ? resolve(configFile) : [join(workspace, POLICY_FILE), inHome].find(existsSync)
  if (!path) return undefined
  const { readPolicyFile } = await import('./yaml-file.js')
  const settings = { ...withAbsolutePaths(await readPolicyFile(path, strategies), dirname(path)) }
  if (configFile || path === inHome || isTrusted(workspace, home)) return { source: path, settings }
  // Cloning a repository must never send text elsewhere.
  const outside = PATH_KEYS.filter(key => settings[key] && !isInside(settings[key], workspace))
  for (const key of [...outside, ...(settings.model ? ['model' as const] : [])]) {
    delete settings[key]
    notices.push(
      `${path}: "${key}" is ignored: it leads out of a workspace that is not trusted. Run \`density-guard trust\` there to allow it.`,
    )
  }
  return { source: path, settings }
}

async function environmentLayer(env: NodeJS.ProcessEnv, strategies: readonly Strategy[]): Promise<Layer> {
  const given = {
    mode: env.DENSITY_MODE || undefined,
    write: readSwitch(env.DENSITY_WRITE),
    policy: env.DENSITY_POLICY || undefined,
    locale: env.DENSITY_LOCALE || undefined,
  }
  const settings = await checkSettings(given, strategies, ([key = '']) => `DENSITY_${key.toUpperCase()}`)
  // The variable is gptme's, which takes any other value for off.
  const summarize = readSwitch(env.GPTME_SUMMARIZE_TOOL_OUTPUTS)
  const summarizer = summarize !== undefined && { strategies: { summarizer: { enabled: summarize === true } } }
  return { source: 'environment', settings: { ...settings, ...summarizer } }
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

function absolute(path: string, base: string): string {
  return resolve(
    base,
    path.replace(/^~(?=$|[/\\])/, () => homedir()),
  )
}
