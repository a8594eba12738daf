import { InputError } from '../base/errors.js'
import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import type { Recalled } from '../contract/events/session.js'
import type { RecallAnswer } from '../contract/tools.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { localeOf } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import type { Scope } from './hits.js'
import { familyOf, type HolderOf, holderIn, sessionOriginal } from './originals.js'
import { recallPage } from './page.js'
import { asksForAll, readRequest } from './request.js'
import { elsewhere, searchAll } from './search-all.js'

export function unreachable(locale: Locale): RecallAnswer {
  return { text: say(locale, 'The archive cannot be reached just now.', '暂时无法访问归档。'), isError: true }
}

export interface Asker {
  readonly session: string
  /** See `Caller`. */
  former(): ReadonlySet<string>
  /** The runtime with an archive that sees to the texts which it has lost. */
  mending(runtime: Runtime, holderOf: HolderOf): Runtime
}

/** The host event for a call of `density_recall`. `args` is whatever the model passed. */
export function recallAsked({ session, former, mending }: Asker, args: unknown): HostEvent<RecallAnswer> {
  const outcome = (
    { tokens }: Runtime,
    text: string,
    found?: Pick<Recalled, 'original' | 'hits'>,
  ): Outcome<RecallAnswer> => ({
    events: [{ type: 'recalled', tokens: tokens.count(text), ...found }],
    reply: { text, isError: found === undefined },
  })
  const decide = async (state: SessionState, given: Runtime): Promise<Outcome<RecallAnswer>> => {
    const locale = localeOf(state, given.policy)
    let scope: Promise<Scope> | undefined
    const family = (): Promise<Scope> => {
      scope ??= familyOf({ session, state }, given.store)
      return scope
    }
    const runtime = mending(given, async id => holderIn(await family(), id))
    try {
      const request = readRequest(args, locale)
      if (asksForAll(request)) {
        const { text, hits } = await searchAll(await family(), request, locale, runtime)
        return outcome(runtime, text, { hits })
      }
      const original = await sessionOriginal(request.marker, { session, state, former: former() }, locale, runtime)
      const { text, isMiss } = await recallPage(original, request, locale, runtime)
      const answer = isMiss ? `${text}\n${await elsewhere(family, request, locale, runtime)}` : text
      return outcome(runtime, answer, { original: original.id })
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
