import { compose } from '../compose.js'
import type { Engine } from '../core/engine.js'
import { messageOf } from '../core/errors.js'
import type { Settings } from '../core/policy/settings.js'

const MOST_PROBLEMS = 20

/** An engine for each workspace, since each may have its own policy file. Wrong settings never stop the host. */
export class Engines {
  /** What is wrong with the settings, for the panel. */
  readonly problems: string[] = []
  readonly #settings: Settings
  readonly #onStart: ((engine: Engine) => void) | undefined
  readonly #byWorkspace = new Map<string, Promise<Engine>>()

  constructor(settings: Settings, onStart?: (engine: Engine) => void) {
    this.#onStart = onStart
    this.#settings = settings
  }

  for(workspace: string): Promise<Engine> {
    const engine = this.#byWorkspace.get(workspace) ?? this.#start(workspace)
    this.#byWorkspace.set(workspace, engine)
    return engine
  }

  async close(): Promise<void> {
    for (const engine of this.#byWorkspace.values()) await (await engine).pipeline.close()
  }

  async #start(workspace: string): Promise<Engine> {
    try {
      const engine = await compose({ settings: this.#settings, workspace }, 'recommended')
      for (const notice of engine.notices) this.note(notice)
      this.#onStart?.(engine)
      return engine
    } catch (error) {
      // The broken settings may have protected a tool or turned writing off, so nothing is rewritten without them.
      this.note(`${messageOf(error)}\nUntil that is mended, results are only measured.`)
      return compose({ workspace, configFile: false })
    }
  }

  note(problem: string): void {
    if (this.problems.includes(problem) || this.problems.length >= MOST_PROBLEMS) return
    this.problems.push(problem)
    process.stderr.write(`density-guard: ${problem}\n`)
  }
}
