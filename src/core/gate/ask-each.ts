import { DeadlineError, stopAfter, withDeadline } from '../base/deadline.js'
import { messageOf } from '../base/errors.js'
import { unquoted } from '../base/unquoted.js'
import type { Attempt } from '../contract/attempt.js'
import { FAULTS_BEFORE_SWITCH_OFF } from '../contract/attempt.js'
import type { ActiveStrategy } from '../policy/registry.js'
import { Rejection } from './rejection.js'

export interface Round<Active, Answer> {
  /** How often each strategy has failed in the session. */
  readonly faults: ReadonlyMap<string, number>
  readonly deadlineMs: number
  /** The input is so large that built-in strategies too may have to be stopped. */
  readonly isHeavy?: boolean
  readonly onTurn?: ((strategy: string) => void) | undefined
  /** What the strategies get to read. An error of theirs is kept without it. */
  texts(): Iterable<string>
  ask(active: Active): Answer | Promise<Answer>
  /** Checks an answer and takes it in, or says why it came to nothing. What it throws counts against the strategy. */
  take(answer: Answer, active: Active): Omit<Attempt, 'strategy'> | 'enough' | undefined
}

/** Asks the strategies in turn, whatever their phase, and returns the tries that came to nothing. No fault gets out. */
export async function askEach<Active extends ActiveStrategy, Answer>(
  strategies: readonly Active[],
  { faults, deadlineMs, isHeavy, onTurn, texts, ask, take }: Round<Active, Answer>,
): Promise<Attempt[]> {
  const attempts: Attempt[] = []
  for (const active of strategies) {
    const { name: strategy } = active.strategy
    try {
      const isOff = (faults.get(strategy) ?? 0) >= FAULTS_BEFORE_SWITCH_OFF
      // Being ready to stop costs a thread for each call, which built-in strategies are not worth on a small input.
      const mayRunOn = isHeavy || !active.isBuiltIn
      const work = (): Answer | Promise<Answer> =>
        mayRunOn ? stopAfter(() => ask(active), deadlineMs, 'it') : ask(active)
      onTurn?.(strategy)
      const outcome = isOff ? SWITCHED_OFF : take(await consult(work, deadlineMs), active)
      if (outcome === 'enough') break
      if (outcome) attempts.push({ strategy, ...outcome })
    } catch (error) {
      attempts.push(failedAttempt(active, error, texts()))
    }
  }
  return attempts
}

const SWITCHED_OFF = { verdict: 'switched-off' } as const

/** Runs a strategy's work under its deadline. An overrun that was not stopped is noticed afterwards. */
async function consult<T>(work: () => T | Promise<T>, deadlineMs: number): Promise<T> {
  const started = performance.now()
  const pending = work()
  const answer = pending instanceof Promise ? await withDeadline(pending, deadlineMs, 'it') : pending
  if (performance.now() - started > deadlineMs) throw new DeadlineError(`it took more than ${deadlineMs} ms`)
  return answer
}

function failedAttempt(active: ActiveStrategy, error: unknown, texts: Iterable<string>): Attempt {
  const verdict = error instanceof Rejection ? 'rejected' : error instanceof DeadlineError ? 'overran' : 'threw'
  // A module that the policy loaded is known by the query on its URL.
  const frame =
    verdict === 'threw'
      ? /([^/\s]{1,200})\?changed=[\d.]+(:\d+)/.exec(String((error as Error)?.stack).slice(-4000))
      : null
  const place = frame?.slice(1).join('')
  return { ...blame(active, error), verdict, detail: unquoted(error, texts) + (place ? ` (${place})` : '') }
}

/** What JavaScript says of the commonest slips, and what they mean here. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/not extensible|read only property/, 'The input is frozen, so make a new list or object, such as [...plan, edit]'],
  [/undefined \(reading '(?:count|now|complete)'\)/, 'Name each service that you use in "needs"'],
]

/** Whose fault it is, and what they can do. */
export function blame({ strategy, file }: ActiveStrategy, error: unknown): Pick<Attempt, 'strategy' | 'file' | 'cure'> {
  const cure = error instanceof Rejection ? error.cure : SLIPS.find(([slip]) => slip.test(messageOf(error)))?.[1]
  return { strategy: strategy.name, ...(file && { file }), ...(cure && { cure }) }
}
