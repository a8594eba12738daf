import { compose, type GuardOptions } from '../../compose.js'
import { type Changes, settingsWith } from '../../config/dotted.js'
import type { LoadedPolicy } from '../../config/load.js'
import { digestOf } from '../../core/base/text.js'
import type { TokenCounter } from '../../core/base/tokens/counter.js'
import { estimateTokens } from '../../core/base/tokens/estimate.js'
import { rewritesEntries } from '../../core/contract/policy.js'
import type { SwitchedOff } from '../../core/state/ledger/status.js'
import { requestsIn, type Transcript } from '../../formats/transcripts/transcript.js'
import { remembering } from '../replay/meter.js'
import { ReplayClock, replaySession, type SessionReplay } from '../replay/replay.js'
import { type Goal, isBetter, knobsOf, type Score, search, type Trial } from './search.js'

export const LEAST_DATA = { transcripts: 4, requests: 100 } as const
/** Neither changes the bill much, and one would call a model in every trial. */
const FOR_EVERY_TRIAL: Changes = { guard: 'off', 'strategies.summarizer.enabled': false }

export interface TuneRequest {
  readonly transcripts: readonly Transcript[]
  readonly options: GuardOptions
  readonly loaded: LoadedPolicy
  readonly goal: Goal
  readonly mostTrials: number
  readonly counter: TokenCounter
  /** In place of the recorded windows. */
  readonly contextWindow?: number | undefined
  onProgress(share: number, label: string): void
}

export interface Tuning {
  /** `not-confirmed`: the winner of the search was no better on the transcripts that were held back. */
  readonly verdict: 'better' | 'not-confirmed' | 'nothing-better'
  readonly searched: number
  readonly heldBack: number
  readonly trials: readonly Trial[]
  readonly present: { readonly searched: Score; readonly heldBack?: Score }
  readonly winner: { readonly changes: Changes; readonly searched: Score; readonly heldBack?: Score }
  /** The value that each change replaces. */
  readonly replaced: Changes
  /** The tests that the winner failed, on the sessions that decided the verdict. */
  readonly failed: readonly FailedTest[]
  /** The keys that the trials did not reach. */
  readonly untried: readonly string[]
  readonly priced: SessionReplay['priced']
  /** For each searched session, under the present policy. */
  readonly faults: readonly { readonly switchedOff: readonly SwitchedOff[] }[]
}

export interface FailedTest {
  /** `starved`: it is over the limit. `gain`: it saves no more than the present policy. */
  readonly test: 'starved' | 'gain'
  readonly on: 'searched' | 'heldBack'
  readonly presentToo: boolean
}

function failedTests(winner: Score, present: Score, goal: Goal, on: FailedTest['on']): FailedTest[] {
  const isOver = ({ starved }: Score): boolean => starved > goal.maxStarved
  if (isOver(winner)) return [{ test: 'starved', on, presentToo: isOver(present) }]
  return isBetter(winner, present, goal) ? [] : [{ test: 'gain', on, presentToo: false }]
}

/** Copies of one recording count once, or one could be judged on what was searched. */
export function usable(transcripts: readonly Transcript[]): Transcript[] {
  const byDigest = new Map(
    transcripts.filter(requestsIn).map(transcript => [digestOf(JSON.stringify(transcript.steps)), transcript]),
  )
  return [...byDigest].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, transcript]) => transcript)
}

function scoreOf(replays: readonly SessionReplay[]): Score {
  const sum = (pick: (replay: SessionReplay) => number): number =>
    replays.reduce((total, replay) => total + pick(replay), 0)
  const percent = (part: number, whole: number): number => (whole === 0 ? 0 : Math.round((10_000 * part) / whole) / 100)
  const saved = (what: 'bill' | 'tokens'): number =>
    percent(
      sum(r => r[what].before - r[what].after),
      sum(r => r[what].before),
    )
  const needySteps = sum(replay => replay.needySteps)
  return {
    billSaved: saved('bill'),
    tokensSaved: saved('tokens'),
    starved: percent(
      sum(({ steps }) => steps.filter(step => step.starved).length),
      needySteps,
    ),
    needySteps,
    signed: replays.filter(({ signer }) => signer !== undefined).length,
    atWork: [...new Set(replays.flatMap(({ savedBy }) => Object.keys(savedBy)))],
  }
}

export async function tune({
  transcripts,
  options,
  loaded,
  goal,
  mostTrials,
  counter,
  contextWindow,
  onProgress,
}: TuneRequest): Promise<Tuning> {
  // By length, so that both sets have long sessions and short ones.
  const ordered = transcripts.toSorted((a, b) => requestsIn(b) - requestsIn(a))
  const [searched, heldBack] = [ordered.filter((_, nth) => nth % 3 !== 1), ordered.filter((_, nth) => nth % 3 === 1)]
  const [exact, tokens] = [remembering(counter), remembering({ count: estimateTokens })]
  let runs = 0
  let first: readonly SessionReplay[] | undefined

  const evaluate = async (changes: Changes, set: readonly Transcript[] = searched): Promise<Score> => {
    const clock = new ReplayClock()
    const settings = settingsWith({ ...changes, ...FOR_EVERY_TRIAL }, options.settings)
    const engine = await compose(
      { ...options, settings, storage: 'memory', services: { clock, tokens } },
      { preset: 'recommended', trial: true },
    )
    const label = set === heldBack ? 'judging' : `trial ${runs}`
    const replays: SessionReplay[] = []
    for (const [nth, transcript] of set.entries()) {
      const onStep = (share: number): void =>
        onProgress(Math.min(1, (runs + (nth + share) / set.length) / (mostTrials + 4)), label)
      replays.push(await replaySession(transcript, { engine, clock, counter: exact, contextWindow, onStep }))
    }
    await engine.close()
    runs++
    first ??= replays
    return scoreOf(replays)
  }

  const { policy, parts } = loaded
  const present = { changes: {}, score: await evaluate({}) }
  const switchOn = { mode: 'balanced', write: true } as const
  const start = rewritesEntries(policy) ? present : { changes: switchOn, score: await evaluate(switchOn) }
  // A policy that starves nothing may be one whose pruner never runs.
  const knobs = knobsOf({ ...policy, ...start.changes }, parts.strategies, [
    ...start.score.atWork,
    ...(policy.mode === 'safe' || start.score.signed === searched.length ? [] : ['pruner']),
  ])
  const { best, trials, untried } = await search(start, knobs, goal, mostTrials, changes =>
    evaluate({ ...start.changes, ...changes }),
  )
  const changes = { ...start.changes, ...best.changes }
  const replaced = {
    ...Object.fromEntries(knobs.map(knob => [knob.key, knob.present])),
    mode: policy.mode,
    write: policy.write,
  }
  const found = {
    searched: searched.length,
    heldBack: heldBack.length,
    trials: [...new Set([present, ...trials])],
    replaced,
    untried,
    faults: (first ?? []).map(({ switchedOff }) => ({ switchedOff })),
    priced: (first ?? []).flatMap(({ priced }) => priced),
  }
  const inSearch = failedTests(best.score, present.score, goal, 'searched')
  if (inSearch.length > 0)
    return {
      ...found,
      verdict: 'nothing-better',
      failed: inSearch,
      present: { searched: present.score },
      winner: { changes, searched: best.score },
    }

  const [before, after] = [await evaluate({}, heldBack), await evaluate(changes, heldBack)]
  // A winner that was sought to starve less need not save more.
  const wasOverLimit = present.score.starved > goal.maxStarved
  const failed = failedTests(after, before, goal, 'heldBack').filter(({ test }) => test !== 'gain' || !wasOverLimit)
  return {
    ...found,
    verdict: failed.length === 0 ? 'better' : 'not-confirmed',
    failed,
    present: { searched: present.score, heldBack: before },
    winner: { changes, searched: best.score, heldBack: after },
  }
}
