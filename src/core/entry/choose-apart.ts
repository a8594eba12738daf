import { markerName, SHORTEST_ID } from '../base/marker.js'
import { isLarge } from '../base/text.js'
import { Document } from '../content/document.js'
import type { Attempt } from '../contract/attempt.js'
import type { Source, Sources } from '../contract/strategies/composer.js'
import { isComposer, MOST_POINTED_CHARS } from '../contract/strategies/composer.js'
import type { Task, Workers } from '../contract/workers.js'
import { WorkerFault } from '../contract/workers.js'
import type { Choice } from './choose.js'
import { choose, whyNotRead } from './choose.js'
import type { Circumstances, EntryRules } from './circumstances.js'
import type { Strategies, Winner } from './rewriting.js'
import type { KeyedResult } from './tool-result.js'

/** A result and its circumstances, as data. Of all that is in sight, a worker learns only of an identical result. */
interface Question {
  readonly result: Omit<KeyedResult, 'document'>
  readonly now: Omit<Circumstances, 'sources'>
  readonly sight:
    | { readonly twin: Pick<Source, 'key' | 'name' | 'version'> | undefined; readonly editsByLine: boolean }
    | undefined
}

type Won = Extract<Choice, { winner: Winner }>
/** `text` has the marker with the shortest id. */
type Answer =
  Exclude<Choice, Won> | (Omit<Won, 'winner'> & { readonly won: Omit<Winner, 'textFor'>; readonly text: string })

export const CHOOSE: Task<Question, Answer, EntryRules> = {
  name: 'choose',
  async run({ result, now, sight }, rules): Promise<Answer> {
    const document = (): Document => new Document(result.text, result)
    const choice = await choose({ ...result, document }, { ...now, sources: sight && sourcesOf(sight) }, rules)
    if (!('winner' in choice)) return choice
    const {
      winner: { textFor, ...won },
      ...rest
    } = choice
    return { ...rest, won, text: textFor(result.digest.slice(0, SHORTEST_ID)) }
  },
}

function sourcesOf({ twin, editsByLine }: NonNullable<Question['sight']>): Sources {
  const source = twin && { ...twin, rows: [], isRewritten: false, shows: (): boolean => false }
  return { editsByLine, placesOf: () => [], get: key => (key === twin?.key ? source : undefined) }
}

/**
 * Decides what becomes of a result: in a worker if it is large. Stores nothing.
 *
 * @throws Error if a worker failed while it was no strategy's turn.
 */
export async function chooseApart(
  result: KeyedResult,
  now: Circumstances,
  rules: EntryRules & { readonly workers: Workers },
): Promise<Choice> {
  if (!isLarge(result.text) || whyNotRead(result, now, rules.policy)) return choose(result, now, rules)
  const strategies = rules.strategies.active('entry', { tool: result.tool, route: now.route })
  const terms = { deadlineMs: rules.policy.deadlineMs, strategies: strategies.map(({ strategy }) => strategy.name) }
  try {
    const answered = await rules.workers.run(CHOOSE, questionOf(result, now), terms)
    if (!answered) return await choose(result, now, rules)
    const choice = choiceOf(answered.output, result)
    if (!now.sources || result.text.length > MOST_POINTED_CHARS) return choice
    // Only this thread knows which lines are in sight, and looking them up is cheap.
    const pointed = await choose(
      result,
      now,
      rules,
      strategies.filter(({ strategy }) => isComposer(strategy)),
    )
    return tokensAfter(pointed) < tokensAfter(choice) ? { ...pointed, attempts: choice.attempts } : choice
  } catch (error) {
    if (!(error instanceof WorkerFault)) throw error
    if (error.step === undefined) throw new Error(`a large result could not be read: ${error.message}`)
    return {
      tokens: rules.tokens.count(result.text),
      reason: 'rejected',
      attempts: [blamed(error.step, error, strategies)],
    }
  }
}

const tokensAfter = (choice: Choice): number => ('winner' in choice ? choice.winner.facts.tokensAfter : Infinity)

function questionOf({ document: _, ...result }: KeyedResult, { sources, ...now }: Circumstances): Question {
  const twin = now.twin && sources?.get(now.twin.key)
  const named = twin && { key: twin.key, name: twin.name, version: twin.version }
  return { result, now, sight: sources && { twin: named, editsByLine: sources.editsByLine } }
}

function choiceOf(answer: Answer, { digest }: KeyedResult): Choice {
  if (!('won' in answer)) return answer
  const { won, text, ...rest } = answer
  const textFor = (id: string): string => text.replace(markerName(digest.slice(0, SHORTEST_ID)), markerName(id))
  return { ...rest, winner: { ...won, textFor } }
}

function blamed(strategy: string, { message, isLate }: WorkerFault, strategies: Strategies): Attempt {
  const file = strategies.find(active => active.strategy.name === strategy)?.file
  return { strategy, verdict: isLate ? 'overran' : 'threw', detail: message, ...(file && { file }) }
}
