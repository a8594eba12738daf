import { InputError } from '../base/errors.js'
import { say } from '../base/locale.js'
import type { RecallAnswer } from '../contract/tools.js'
import type { HostEvent, Outcome } from '../state/pipeline.js'
import type { Runtime } from '../state/runtime.js'
import { settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { sessionOriginal } from './originals.js'
import { recallPage } from './page.js'
import { readRequest } from './request.js'

/** The host event for a call of `density_recall`. `args` is whatever the model passed. */
export function recallAsked(session: string, args: unknown, runtime: Runtime): HostEvent<RecallAnswer> {
  const outcome = (text: string, original?: string): Outcome<RecallAnswer> => ({
    events: [{ type: 'recalled', tokens: runtime.tokens.count(text), ...(original && { original }) }],
    reply: { text, isError: original === undefined },
  })
  const decide = async (state: SessionState): Promise<Outcome<RecallAnswer>> => {
    const { locale } = settleLocale(state, runtime.policy, () => '')
    try {
      const request = readRequest(args, locale)
      const original = await sessionOriginal(request.marker, { session, state }, locale, runtime)
      return outcome(recallPage(original, request, locale, runtime.tokens), original.id)
    } catch (error) {
      if (error instanceof InputError) return outcome(error.message)
      throw error
    }
  }
  return {
    decide,
    fallBack: state =>
      decide(state).catch(() => {
        const { locale } = settleLocale(state, runtime.policy, () => '')
        return outcome(say(locale, 'The archive cannot be reached just now.', '暂时无法访问归档。'))
      }),
  }
}
