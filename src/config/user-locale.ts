import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Locale } from '../core/base/locale.js'
import type { Policy } from '../core/contract/policy.js'
import { homeFolder } from '../files/paths.js'
import { type PolicySources, policyFiles } from './load.js'

/** The language of a person who has no conversation for `auto` to follow. POSIX gives the order of the variables. */
export function terminalLocale({ locale }: Pick<Policy, 'locale'>, env: NodeJS.ProcessEnv = process.env): Locale {
  if (locale !== 'auto') return locale
  return (env.LC_ALL || env.LC_MESSAGES || env.LANG || '').startsWith('zh') ? 'zh' : 'en'
}

/** The same where the policy is broken, or was never loaded. It runs no module, and never fails. */
export async function userLocale(sources: PolicySources): Promise<Locale> {
  const { settings, configFile, env } = sources
  const inFile = async (): Promise<unknown> => {
    const file = policyFiles(sources).find(path => existsSync(path))
    return file && (await import('./yaml-file.js')).localeIn(file)
  }
  const locale =
    meant((settings as { locale?: unknown } | undefined)?.locale) ??
    (configFile === false ? undefined : (meant(env.DENSITY_LOCALE) ?? meant(await inFile())))
  return terminalLocale({ locale: locale ?? 'auto' }, env)
}

/** The same for the working directory, with any flags. */
export function localeHere(locale?: unknown, configFile?: string): Promise<Locale> {
  const { env } = process
  return userLocale({
    settings: { locale },
    configFile,
    workspace: resolve('.'),
    home: homeFolder(env),
    env,
    preset: undefined,
  })
}

/** `zh-CN` is refused, but in the language that its writer asked for. */
function meant(value: unknown): Policy['locale'] | undefined {
  return (['zh', 'en', 'auto'] as const).find(name => typeof value === 'string' && value.toLowerCase().startsWith(name))
}
