import { startEngine } from './compose.js'
import type { Engine } from './core/contract/engine.js'
import type { Settings } from './core/contract/settings.js'

const MOST_PROBLEMS = 20

export const toStandardError = (text: string): void => void process.stderr.write(`${text}\n`)

/** An engine for each workspace, since each may have its own policy file. Wrong settings never stop the host. */
export class Engines {
  /** What is wrong with the settings, for the panel. */
  readonly problems: string[] = []
  readonly #said = new Set<string>()
  readonly #settings: Settings
  readonly #settingsPlace: string | undefined
  readonly #onStart: ((engine: Engine) => void) | undefined
  readonly #show: (text: string) => void
  readonly #byWorkspace = new Map<string, Promise<Engine>>()

  /** `show` is for a host whose screen standard error would spoil. `settingsPlace` is where the user wrote `settings`. */
  constructor(
    settings: Settings,
    onStart?: (engine: Engine) => void,
    show: (text: string) => void = toStandardError,
    settingsPlace?: string,
  ) {
    this.#settingsPlace = settingsPlace
    this.#show = show
    this.#onStart = onStart
    this.#settings = settings
  }

  for(workspace: string): Promise<Engine> {
    const engine = this.#byWorkspace.get(workspace) ?? this.#start(workspace)
    this.#byWorkspace.set(workspace, engine)
    return engine
  }

  async close(): Promise<void> {
    for (const engine of this.#byWorkspace.values()) await (await engine).close()
  }

  async #start(workspace: string): Promise<Engine> {
    const engine = await startEngine(
      { settings: this.#settings, workspace },
      { preset: 'recommended', lenient: true, settingsPlace: this.#settingsPlace },
    )
    for (const notice of engine.notices) this.note(notice)
    this.#onStart?.(engine)
    return engine
  }

  note(problem: string): void {
    if (this.problems.includes(problem) || this.problems.length >= MOST_PROBLEMS) return
    this.problems.push(problem)
    this.warn(problem)
  }

  /** Says it once. */
  warn(text: string): void {
    if (!this.#said.has(text)) this.#show(`density-guard: ${text}`)
    this.#said.add(text)
  }
}
