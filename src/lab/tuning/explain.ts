import type { Locale } from '../../core/base/locale.js'
import { SHORTEST_ID } from '../../core/base/marker.js'
import type { Attempt } from '../../core/contract/attempt.js'
import type { SkipReason } from '../../core/contract/events/session.js'
import type { Route } from '../../core/contract/route.js'
import type { Proposal } from '../../core/contract/strategies/proposal.js'
import { screen } from '../../core/entry/choose.js'
import { rewrite } from '../../core/entry/rewrite.js'
import type { KeyedResult } from '../../core/entry/tool-result.js'
import { type InForce, settingsFor } from '../../core/policy/rules.js'
import type { Runtime } from '../../core/state/runtime.js'
import { emptyState } from '../../core/state/session-state.js'
import { whyWithheld } from '../../core/state/withheld.js'

export interface Try {
  readonly strategy: string
  readonly priority: number
  /** `outranked` would have passed, had no strategy before it won. */
  readonly verdict: 'won' | 'outranked' | 'no-proposal' | Attempt['verdict'] | `off-${NonNullable<InForce['off']>}`
  readonly detail?: string | undefined
  readonly kind?: Proposal['kind']
  readonly tokensAfter?: number
  readonly text?: string
}

export interface Explanation {
  /** Estimated. */
  readonly tokens: number
  readonly content: string | null
  /** Why no strategy was asked, if none was. */
  readonly skipReason: SkipReason | null
  readonly winner: string | null
  readonly tries: readonly Try[]
}

/** Asks every entry strategy, also those after the winner. Stores nothing. */
export async function explain(
  result: KeyedResult,
  route: Route,
  locale: Locale,
  runtime: Runtime,
): Promise<Explanation> {
  const { policy, strategies } = runtime
  const tokens = runtime.tokens.count(result.text)
  const state = emptyState()
  const withheld = whyWithheld({ key: result.key, result }, { state, runtime, route })
  const now = { locale, route, canRecall: true, faults: state.faults, withheld }
  const screened = screen(result, tokens, now, policy)
  if ('reason' in screened)
    return { tokens, content: screened.content ?? null, skipReason: screened.reason, winner: null, tries: [] }

  const [{ subject }, occasion] = [screened, { tool: result.tool, route }]
  const { content } = subject.input
  const tries: Try[] = []
  let winner: string | null = null
  for (const active of strategies.active('entry', occasion)) {
    const {
      winner: passed,
      attempts: [attempt],
    } = await rewrite([active], screened, now, runtime)
    const common = { strategy: active.strategy.name, priority: active.priority }
    if (passed) {
      const {
        facts: { kind, tokensAfter },
        textFor,
      } = passed
      const text = textFor(result.digest.slice(0, SHORTEST_ID))
      tries.push({ ...common, verdict: winner ? 'outranked' : 'won', kind, tokensAfter, text })
      winner ??= common.strategy
    } else tries.push({ ...common, verdict: attempt?.verdict ?? 'no-proposal', detail: attempt?.detail })
  }
  for (const strategy of strategies.all.filter(({ phase }) => phase === 'entry')) {
    const { off, priority } = settingsFor(strategy, policy, occasion)
    if (off) tries.push({ strategy: strategy.name, priority, verdict: `off-${off}` })
  }
  return { tokens, content, skipReason: null, winner, tries: tries.sort((a, b) => b.priority - a.priority) }
}
