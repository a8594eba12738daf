import { DeadlineError, withDeadline } from '../base/deadline.js'
import { messageOf } from '../base/errors.js'
import { shorten } from '../base/text.js'
import type { Attempt } from '../contract/attempt.js'
import { Rejection } from './rejection.js'

/** Runs a strategy's work under its deadline. A synchronous overrun can only be noticed afterwards. */
export async function consult<T>(work: () => T | Promise<T>, deadlineMs: number): Promise<T> {
  const started = performance.now()
  const pending = work()
  const answer = pending instanceof Promise ? await withDeadline(pending, deadlineMs, 'it') : pending
  if (performance.now() - started > deadlineMs) throw new DeadlineError(`it took more than ${deadlineMs} ms`)
  return answer
}

export function failedAttempt(strategy: string, error: unknown): Attempt {
  const verdict = error instanceof Rejection ? 'rejected' : error instanceof DeadlineError ? 'overran' : 'threw'
  // A module that the policy loaded is known by the query on its URL.
  const frame =
    verdict === 'threw'
      ? /([^/\s]{1,200})\?changed=[\d.]+(:\d+)/.exec(String((error as Error)?.stack).slice(-4000))
      : null
  const place = frame?.slice(1).join('')
  return { strategy, verdict, detail: shorten(messageOf(error), 200) + (place ? ` (${place})` : '') }
}
