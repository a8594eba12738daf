import { statSync } from 'node:fs'
import { messageOf } from '../core/base/errors.js'
import type { Parts } from '../core/policy/schema.js'
import { combine, type LoadedPolicy, loadPolicy, type PolicySources, policyFiles } from './load.js'
import { trustFile } from './trust.js'

/** Stores and sinks are made from these at the start. */
const FIXED_KEYS = ['store', 'archiveDir', 'ledgerDir', 'sinks', 'workers', 'workerMemoryMb'] as const
const NOTHING: readonly string[] = []

/** What tells one state of the policy's files from another. Take it before they are read, so that no edit is missed. */
export function stampOf(sources: PolicySources): string {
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

/** The policy of a host that runs for long. It follows the file, and keeps the last good one while the file is broken. */
export class LivePolicy {
  current: LoadedPolicy
  readonly #sources: PolicySources
  readonly #parts: Parts
  /** The last policy as it was written, with the keys that wait for a restart. */
  #asked: LoadedPolicy['policy']
  #stamp: string
  #loading: Promise<readonly string[]> = Promise.resolve(NOTHING)

  constructor(first: LoadedPolicy, stamp: string, sources: PolicySources, parts: Parts) {
    this.current = first
    this.#asked = first.policy
    this.#stamp = stamp
    this.#sources = sources
    this.#parts = parts
  }

  /** Returns what the user should be told of an edit: once, to the caller that found it. */
  refresh(): Promise<readonly string[]> {
    const stamp = stampOf(this.#sources)
    if (stamp === this.#stamp) return this.#loading.then(() => NOTHING)
    this.#stamp = stamp
    this.#loading = this.#loading.then(() => this.#reload())
    return this.#loading
  }

  async #reload(): Promise<readonly string[]> {
    try {
      return this.#take(await loadPolicy(this.#sources, this.#parts))
    } catch (error) {
      // A broken file in the workspace must not hold up a new privacy rule at home.
      const kept = await combine(this.current.read, this.#sources).catch(() => undefined)
      return [
        `${messageOf(error)}\nThe policy from before this edit stays in force.`,
        ...(kept ? this.#take(kept) : []),
      ]
    }
  }

  #take(next: LoadedPolicy): readonly string[] {
    const before = this.current
    const changed = FIXED_KEYS.filter(key =>
      [before.policy, this.#asked].every(policy => JSON.stringify(next.policy[key]) !== JSON.stringify(policy[key])),
    )
    this.#asked = next.policy
    const fixed = Object.fromEntries(FIXED_KEYS.map(key => [key, before.policy[key]]))
    this.current = { ...next, policy: Object.freeze({ ...next.policy, ...fixed }) }
    return [
      ...next.notices.filter(notice => !before.notices.includes(notice)),
      ...changed.map(key => `the new "${key}" takes effect after a restart`),
    ]
  }
}
