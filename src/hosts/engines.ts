import { compose } from '../../compose.js'
import type { Engine } from '../../core/engine.js'
import { messageOf } from '../../core/errors.js'
import type { Settings } from '../../core/policy/settings.js'
import { dshHome } from '../anchors/lists.js'
import { fieldsOf } from '../messages/wire.js'

const MOST_PROBLEMS = 20

/** Density's `surfaceMinRatio` is an option of turn cards here, and its `board` has no counterpart. */
function settingsOf(config: unknown): Settings {
  const { surfaceMinRatio: minRatio, board: _board, ...settings } = fieldsOf(config)
  if (minRatio === undefined) return settings
  const strategies = fieldsOf(settings.strategies)
  const cards = fieldsOf(strategies['turn-cards'])
  return {
    ...settings,
    strategies: { ...strategies, 'turn-cards': { ...cards, options: { minRatio, ...fieldsOf(cards.options) } } },
  }
}

/** An engine for each workspace, since each may have its own policy file. Wrong settings never stop DSH. */
export class Engines {
  /** What is wrong with the settings, for the panel. */
  readonly problems: string[] = []
  readonly #settings: Settings
  readonly #byWorkspace = new Map<string, Promise<Engine>>()

  constructor(config: unknown) {
    this.#settings = settingsOf(config)
  }

  for(workspace: string = dshHome()): Promise<Engine> {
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
      for (const notice of engine.notices) this.#note(notice)
      return engine
    } catch (error) {
      // The broken settings may have protected a tool or turned writing off, so nothing is rewritten without them.
      this.#note(`${messageOf(error)}\nUntil that is mended, results are only measured.`)
      return compose({ workspace, configFile: false })
    }
  }

  #note(problem: string): void {
    if (this.problems.includes(problem) || this.problems.length >= MOST_PROBLEMS) return
    this.problems.push(problem)
    // DSH's logger prints nothing, and a headless run has no panel.
    process.stderr.write(`density-guard: ${problem}\n`)
  }
}
