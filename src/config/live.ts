import { statSync } from 'node:fs'
import { followedBy, InputError, inputError, wordsOf } from '../core/base/errors.js'
import type { Locale, Words } from '../core/base/locale.js'
import type { Parts } from '../core/policy/schema.js'
import { combine, type LoadedPolicy, loadPolicy, measuringPolicy, type PolicySources, policyFiles } from './load.js'
import { trustFile } from './trust.js'
import { terminalLocale, userLocale } from './user-locale.js'

/** Stores and sinks are made from these at the start. */
const FIXED_KEYS = ['store', 'archiveDir', 'ledgerDir', 'sinks', 'workers', 'workerMemoryMb'] as const
const NOTHING: readonly Words[] = []

/** What tells one state of the policy's files from another. Take it before they are read, so that no edit is missed. */
function stampOf(sources: PolicySources): string {
  const files = policyFiles(sources)
  const stamp = (path: string): string => {
    try {
      const { ino, size, mtimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {}
      return `${ino} ${size} ${mtimeMs}`
    } catch {
      return 'unreadable'
    }
  }
  return files.length === 0 ? '' : [...files, trustFile(sources.home)].map(stamp).join()
}

/** With `isLenient`, broken settings give a policy that only measures. @throws InputError in the user's language. */
export async function followPolicy(sources: PolicySources, parts: Parts, isLenient: boolean): Promise<LivePolicy> {
  const stamp = stampOf(sources)
  try {
    const first = await loadPolicy(sources, parts)
    return new LivePolicy(first, terminalLocale(first.policy, sources.env), stamp, sources, parts)
  } catch (error) {
    const locale = await userLocale(sources)
    if (isLenient) return new LivePolicy(await measuringPolicy(sources, parts, error), locale, stamp, sources, parts)
    throw error instanceof InputError ? inputError(wordsOf(error), locale) : error
  }
}

/** The policy of a host that runs for long. It follows the file, and keeps the last good one while the file is broken. */
export class LivePolicy {
  current: LoadedPolicy
  /** The user's language. A broken file has a say in it, though in nothing else. */
  locale: Locale
  readonly #sources: PolicySources
  readonly #parts: Parts
  /** The last policy as it was written, with the keys that wait for a restart. */
  #asked: LoadedPolicy['policy']
  #stamp: string
  #loading: Promise<readonly Words[]> = Promise.resolve(NOTHING)

  constructor(first: LoadedPolicy, locale: Locale, stamp: string, sources: PolicySources, parts: Parts) {
    this.current = first
    this.locale = locale
    this.#asked = first.policy
    this.#stamp = stamp
    this.#sources = sources
    this.#parts = parts
  }

  /** Returns what the user should be told of an edit: once, to the caller that found it. */
  refresh(): Promise<readonly Words[]> {
    const stamp = stampOf(this.#sources)
    if (stamp === this.#stamp) return this.#loading.then(() => NOTHING)
    this.#stamp = stamp
    this.#loading = this.#loading.then(() => this.#reload())
    return this.#loading
  }

  async #reload(): Promise<readonly Words[]> {
    try {
      const next = await loadPolicy(this.#sources, this.#parts)
      this.locale = terminalLocale(next.policy, this.#sources.env)
      return this.#take(next)
    } catch (error) {
      this.locale = await userLocale(this.#sources)
      // A broken file in the workspace must not hold up a new privacy rule at home.
      const kept = await combine(this.current.read, this.#sources).catch(() => undefined)
      return [
        followedBy(error, {
          en: 'The policy from before this edit stays in force.',
          zh: '继续使用这次修改之前的配置。',
        }),
        ...(kept ? this.#take(kept) : []),
      ]
    }
  }

  #take(next: LoadedPolicy): readonly Words[] {
    const before = this.current
    const changed = FIXED_KEYS.filter(key =>
      [before.policy, this.#asked].every(policy => JSON.stringify(next.policy[key]) !== JSON.stringify(policy[key])),
    )
    this.#asked = next.policy
    const fixed = Object.fromEntries(FIXED_KEYS.map(key => [key, before.policy[key]]))
    this.current = { ...next, policy: Object.freeze({ ...next.policy, ...fixed }) }
    return [
      ...next.notices.filter(notice => !before.notices.some(({ en }) => en === notice.en)),
      ...changed.map(key => ({
        en: `the new "${key}" takes effect after a restart`,
        zh: `新的 "${key}" 要重启后才生效`,
      })),
    ]
  }
}
