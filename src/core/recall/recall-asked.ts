import { InputError } from '../base/errors.js'
import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import type { RecallAnswer } from '../contract/tools.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { localeOf } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { sessionOriginal } from './originals.js'
import { recallPage } from './page.js'
import { readRequest } from './request.js'

export function unreachable(locale: Locale): RecallAnswer {
  return { text: say(locale, 'The archive cannot be reached just now.', '暂时无法访问归档。'), isError: true }
}

/** The host event for a call of `density_recall`. `args` is whatever the model passed. */
export function recallAsked(session: string, args: unknown): HostEvent<RecallAnswer> {
  const outcome = ({ tokens }: Runtime, text: string, original?: string): Outcome<RecallAnswer> => ({
    events: [{ type: 'recalled', tokens: tokens.count(text), ...(original && { original }) }],
    reply: { text, isError: original === undefined },
  })
  const decide = async (state: SessionState, runtime: Runtime): Promise<Outcome<RecallAnswer>> => {
    const locale = localeOf(state, runtime.policy)
    try {
      const request = readRequest(args, locale)
      const original = await sessionOriginal(request.marker, { session, state }, locale, runtime)
      return outcome(runtime, recallPage(original, request, locale, runtime.tokens), original.id)
    } catch (error) {
      if (error instanceof InputError) return outcome(runtime, error.message)
      throw error
    }
  }
  return {
    decide,
    fallBack: (state, runtime) =>
      decide(state, runtime).catch(() => outcome(runtime, unreachable(localeOf(state, runtime.policy)).text)),
  }
}
