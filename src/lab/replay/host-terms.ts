import { isDeepSeek } from '../../core/base/model-names.js'
import type { RequestFacts } from '../../core/contract/host-session.js'
import type { Route } from '../../core/contract/route.js'
import { isBoundClaude } from '../../formats/messages/anthropic.js'
import { routeOf } from '../../formats/messages/prepare.js'
import type { Said, Transcript } from '../../formats/transcripts/transcript.js'

/** What a replay assumes in place of the recording's own terms. */
export type Supposing = 'another-model' | 'plugin-only'

const signs = (route: Route): boolean => isBoundClaude(route.model ?? '') && !isDeepSeek(route)

/** The route and the binding of each recorded request in turn. */
export class HostTerms {
  readonly #transcript: Transcript
  readonly #window: Route
  readonly #maySign: boolean
  #isSigned = false

  /** `contextWindow` takes the place of the recorded one, and is the trigger too. */
  constructor(transcript: Transcript, contextWindow: number | undefined, supposing: Supposing | undefined) {
    this.#transcript = transcript
    this.#window = contextWindow ? { contextWindow, trigger: contextWindow } : {}
    this.#maySign = supposing !== 'another-model'
  }

  /** Many recordings leave thinking out, so a model that signs it is taken to think in each reply. */
  of(reply: Said): RequestFacts & { readonly route: Route } {
    // A log may tell a model's cache and window only after its first reply.
    const { route: last } = this.#transcript
    const own = (reply.route?.model ?? last.model) === last.model ? last : reply.route
    const route = routeOf({ format: 'chat', ...own, ...this.#window })
    const willSign = this.#maySign && signs(route)
    const prefixBound = this.#isSigned ? 'now' : willSign ? 'later' : undefined
    this.#isSigned ||= willSign
    return { route, prefixBound }
  }

  /** A summary holds no signature. */
  compacted(): void {
    this.#isSigned = false
  }
}
