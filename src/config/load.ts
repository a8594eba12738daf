import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { followedBy, inputError } from '../core/base/errors.js'
import { verbatim, type Words } from '../core/base/locale.js'
import type { Policy } from '../core/contract/policy.js'
import type { Layer, Locate, Preset, Settings } from '../core/contract/settings.js'
import { checkSettings } from '../core/policy/check.js'
import { checkParts } from '../core/policy/parts.js'
import { resolvePolicy, withPreset } from '../core/policy/policy.js'
import type { Parts } from '../core/policy/schema.js'
import { absolute } from '../files/paths.js'
import { readAsGbk } from '../files/saved-text.js'
import { loadModules, withoutModules, withoutParts } from './modules.js'
import { forLackOfTrust, underOwnRules } from './privacy.js'
import { misnamedIn, withNamesApart } from './slips.js'
import { isTrusted } from './trust.js'

export const POLICY_FILE = 'strategies.yml'
export const PATH_KEYS = ['archiveDir', 'ledgerDir', 'mirrorDir', 'anchorsFile'] as const

export interface PolicySources {
  /** From flags, a host's settings or an embedder. They override all else. */
  readonly settings: unknown
  readonly settingsPlace?: string | undefined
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
  readonly notices: readonly Words[]
  readonly read: Read
}

/** The sources, checked but not yet combined. */
interface Read extends Pick<LoadedPolicy, 'parts' | 'file' | 'notices'> {
  /** The file's settings, if it is a workspace's. */
  readonly workspace: Layer | undefined
  /** All others, weakest first. */
  readonly users: readonly Layer[]
  readonly preset: Preset | undefined
}

/** One source, not yet checked. */
interface Source {
  readonly given: unknown
  readonly locate: Locate
  /** Where its relative paths start. */
  readonly base: string
}

/** In gptme's plugin the variable summarises each result as it leaves the newest five. Any setting of `timing` is stronger. */
const SLIDING: Layer = {
  locate: () => 'GPTME_SUMMARIZE_TOOL_OUTPUTS',
  settings: { strategies: { pruner: { options: { timing: 'sliding' } } } },
}

const NO_SETTINGS: Layer = { locate: () => 'default', settings: {} }

/** The places of the policy file. The first that exists is read, and of the home folder's its word on privacy. */
export function policyFiles({ configFile, workspace, home }: PolicySources): string[] {
  if (configFile === false) return []
  return configFile ? [resolve(configFile)] : [join(workspace, POLICY_FILE), join(home, POLICY_FILE)]
}

/** @throws InputError for a source that cannot be read or does not fit the schema, or a module that does not load. */
export async function loadPolicy(sources: PolicySources, given: Parts): Promise<LoadedPolicy> {
  const { configFile, workspace, home, preset } = sources
  const file = policyFiles(sources).find(path => configFile || existsSync(path))
  const isWorkspaces = file !== undefined && !configFile && file !== join(home, POLICY_FILE)
  const searched = configFile === false || configFile ? [] : [...new Set([workspace, home])]
  const notices = searched.flatMap(folder => misnamedIn(folder, POLICY_FILE))
  const unchecked: Source[] = [
    ...(file ? [await fileSource(file, !isWorkspaces || isTrusted(workspace, home), notices)] : []),
    ...(configFile === false ? [] : [environmentSource(sources.env)]),
    { given: sources.settings, locate: () => sources.settingsPlace ?? 'settings', base: workspace },
  ]
  let parts = checkParts(given)
  for (const source of unchecked) parts = await loadModules(source, parts)
  const users: Layer[] = []
  for (const source of unchecked) users.push(await checked(source, parts, notices))
  return combine({ workspace: isWorkspaces ? users.shift() : undefined, users, preset, parts, file, notices }, sources)
}

/**
 * For a host that starts under broken settings. They may have protected a tool or turned writing off, so nothing is
 * rewritten without them. A workspace cannot shed the user's rules by being broken.
 */
export async function measuringPolicy(sources: PolicySources, given: Parts, error: unknown): Promise<LoadedPolicy> {
  const notice = (more: Words): Words =>
    followedBy(error, {
      en: `Until that is mended, results are only measured${more.en}.`,
      zh: `修正之前只测量、不改写${more.zh}。`,
    })
  const read: Read = {
    workspace: sources.configFile === undefined ? NO_SETTINGS : undefined,
    users: [],
    preset: undefined,
    parts: checkParts(given),
    file: undefined,
    notices: [notice(verbatim(''))],
  }
  return combine(read, sources).catch(() => {
    // What the user keeps out of the archive is not known, so nothing goes in.
    const users: Layer[] = [{ ...NO_SETTINGS, settings: { guard: 'measure' } }]
    const notices = [notice({ en: ', and so are lost premises', zh: '，丢失的前提也只计数' })]
    return combine({ ...read, workspace: undefined, users, notices }, sources)
  })
}

/** Reads the home folder's file anew if a workspace's stands in its place. @throws InputError if that is broken. */
export async function combine(read: Read, { configFile, workspace, home, env }: PolicySources): Promise<LoadedPolicy> {
  const { parts, file, preset } = read
  const notices = [...read.notices]
  const around = { workspace, home, preset, isTrusted: read.workspace !== undefined && isTrusted(workspace, home) }
  const below = read.workspace && underOwnRules(read.workspace, await homeLayer(home, parts, notices), around)
  const isArticle = configFile !== false && readSwitch(env.GPTME_SUMMARIZE_TOOL_OUTPUTS) === true
  const layers = withPreset([...(isArticle ? [SLIDING] : []), ...(below?.layers ?? []), ...read.users], preset)
  notices.push(...(below?.notices ?? []))
  return { policy: resolvePolicy(layers, home), layers, parts, file, notices, read }
}

async function checked({ given, locate, base }: Source, parts: Parts, notices: Words[]): Promise<Layer> {
  const settings = withAbsolutePaths(await checkSettings(given, parts, locate), base)
  return withNamesApart({ locate, settings }, notices)
}

/** The home folder's file without its strategies and sinks, which cannot be checked unless their modules are loaded. */
async function homeLayer(home: string, parts: Parts, notices: Words[]): Promise<Layer> {
  const path = join(home, POLICY_FILE)
  if (!existsSync(path)) return NO_SETTINGS
  try {
    const source = await fileSource(path, true, notices)
    return await checked({ ...source, given: withoutParts(source.given) }, parts, notices)
  } catch (error) {
    throw inputError(
      followedBy(error, {
        en: 'That file is read in every workspace, for its privacy rules.',
        zh: '每个工作区都会读取这份文件中的隐私规则。',
      }),
    )
  }
}

/** Cloning a repository must never run its code. */
async function fileSource(path: string, mayRunCode: boolean, notices: Words[]): Promise<Source> {
  const { given, locate, isGbk } = (await import('./yaml-file.js')).readPolicyFile(path)
  if (isGbk) notices.push(readAsGbk(path))
  const skip = (keys: string[], module: unknown): number =>
    notices.push(
      forLackOfTrust(locate(keys), {
        en: `"${keys[1]}" is skipped: it would run ${JSON.stringify(module)} from a workspace that is not trusted`,
        zh: `已跳过 "${keys[1]}"：它会运行未受信任的工作区里的 ${JSON.stringify(module)}`,
      }),
    )
  return { given: mayRunCode ? given : withoutModules(given, skip), locate, base: dirname(path) }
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
  return { given, locate, base: '.' }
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
