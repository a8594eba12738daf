import type { Changes } from '../../config/dotted.js'
import type { Policy } from '../../core/contract/policy.js'
import type { Strategy } from '../../core/contract/strategies/strategy.js'
import { settingsFor } from '../../core/policy/rules.js'

export interface Score {
  /** Percent, of all sessions together. */
  readonly billSaved: number
  readonly tokensSaved: number
  /** Percent of the needy steps. */
  readonly starved: number
  readonly needySteps: number
  /** The strategies that took anything off a request. */
  readonly atWork: readonly string[]
  /** How many of the sessions could have no history edits, since their model signs its thinking. */
  readonly signed: number
}

export interface Goal {
  readonly saving: 'billSaved' | 'tokensSaved'
  readonly maxStarved: number
}

export interface Trial {
  readonly changes: Changes
  readonly score: Score
}

export interface Knob {
  readonly key: string
  readonly present: unknown
  readonly values: readonly unknown[]
}

/** In percentage points. A smaller gain is as likely chance as not, and no reason to change a setting. */
const LEAST_GAIN = 0.1

export function isBetter(a: Score, b: Score, { saving, maxStarved }: Goal): boolean {
  if (b.starved > maxStarved) return a.starved < b.starved
  return a.starved <= maxStarved && a[saving] >= b[saving] + LEAST_GAIN
}

/** The `examples` of each strategy that is at work, those of the history first, since most of the bill is there. */
export function knobsOf(policy: Policy, strategies: readonly Strategy[], atWork: readonly string[]): Knob[] {
  const options = strategies
    .filter(({ name }) => atWork.includes(name))
    .sort((a, b) => Number(b.phase === 'history') - Number(a.phase === 'history'))
    .flatMap(strategy => {
      const present = settingsFor(strategy, policy, { route: {} }).options
      return Object.entries(strategy.options ?? {}).flatMap(([name, { examples, default: usual }]): Knob[] =>
        examples
          ? [
              {
                key: `strategies.${strategy.name}.options.${name}`,
                present: present[name],
                values: examples.includes(present[name]) || present[name] === usual ? examples : [usual, ...examples],
              },
            ]
          : [],
      )
    })
  const cards = policy.strategies['turn-cards']?.enabled ?? false
  return [
    ...options,
    { key: 'strategies.turn-cards.enabled', present: cards, values: [!cards] },
    { key: 'mode', present: policy.mode, values: policy.mode === 'safe' ? ['balanced'] : ['safe'] },
  ]
}

/** Turns one knob at a time and keeps what helps, round after round, until nothing does or the trials are used up. */
export async function search(
  start: Trial,
  knobs: readonly Knob[],
  goal: Goal,
  mostTrials: number,
  evaluate: (changes: Changes) => Promise<Score>,
): Promise<{ best: Trial; trials: Trial[]; untried: string[] }> {
  const idOf = (changes: Changes): string => JSON.stringify(Object.entries(changes).sort())
  const trials = new Map([[idOf(start.changes), start]])
  let best = start
  for (let before: Trial | undefined; before !== best; ) {
    before = best
    for (const { key, present, values } of knobs) {
      for (const value of values) {
        const { [key]: _earlier, ...others } = best.changes
        const changes = value === present ? others : { ...others, [key]: value }
        if (trials.has(idOf(changes)) || trials.size > mostTrials) continue
        const trial = { changes, score: await evaluate(changes) }
        trials.set(idOf(changes), trial)
        if (isBetter(trial.score, best.score, goal)) best = trial
      }
    }
  }
  const all = [...trials.values()]
  return {
    best,
    trials: all,
    untried: knobs.map(({ key }) => key).filter(key => !all.some(({ changes }) => key in changes)),
  }
}
