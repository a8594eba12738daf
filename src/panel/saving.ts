import { claudeModel, isDeepSeek } from '../core/base/model-names.js'
import type { RequestSent } from '../core/contract/events/history.js'
import { isInherited, type SessionEvent } from '../core/contract/events/session.js'
import type { Route } from '../core/contract/route.js'
import { countsOf } from '../core/state/ledger/windows.js'
import type { ModelBill, Saving } from './model.js'

type Figures = Omit<Saving, 'models'>

/** Dollars for a million plain input tokens, as of December 2026. DeepSeek's are those at peak hours. */
function listPrice(route: Route): number | null {
  const { model = '' } = route
  if (isDeepSeek(route)) return /\b(?:pro|opus)\b/i.test(model) ? 1.32 : 0.3
  const { family, version = 0 } = claudeModel(model) ?? {}
  if (version < 5.5 || version > 5.6) return null
  return family === 'opus' ? 4 : family === 'sonnet' ? 2 : null
}

/** The ledger's own figures for an event. */
function overRequests(event: SessionEvent, measuring: boolean): Figures {
  const counts = countsOf(event)
  const { baselineTokens: baseline = 0, baselineBill = 0, netSaved = 0, billSaved = 0, wouldSave = 0 } = counts
  if (!measuring) return { tokens: netSaved, baseline, bill: billSaved, baselineBill }
  // Where no edits were measured the bill is not known, and a baseline of 0 says so.
  const { wouldSaveBill: bill } = counts
  return { tokens: wouldSave, baseline, bill: bill ?? 0, baselineBill: bill === undefined ? 0 : baselineBill }
}

/** Where no request is known, each result counts as sent once, at the plain price. */
function overResults(event: SessionEvent, measuring: boolean): Figures {
  const baseline = 'bytes' in event && !isInherited(event) ? event.tokens : 0
  const { entrySaved = 0, recallTokens = 0 } = countsOf(event)
  const measured = event.type === 'result-measured' ? event.tokens - event.tokensAfter : 0
  const tokens = measuring ? measured : entrySaved - recallTokens
  return { tokens, baseline, bill: tokens, baselineBill: baseline }
}

const dayOf = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10) ?? ''

/** A session's saving, and its tokens by day. */
export function savingOf(events: readonly SessionEvent[], measuring: boolean): [Saving, Map<string, number>] {
  const days = new Map<string, number>()
  const parts: Saving[] = []
  let request: RequestSent | undefined = events.find(event => event.type === 'request-sent')
  for (const event of events) {
    if (event.type === 'request-sent') request = event
    const figures = (request ? overRequests : overResults)(event, measuring)
    if (figures.tokens === 0 && figures.baseline === 0) continue
    const { route = {}, prices } = request ?? {}
    const model = { model: route.model ?? '', listPrice: listPrice(route), prices: prices ? [prices] : [] }
    parts.push({ ...figures, models: [{ ...model, saved: figures.bill }] })
    const day = dayOf(event.at)
    days.set(day, (days.get(day) ?? 0) + figures.tokens)
  }
  return [sumOf(parts), days]
}

export function sumOf(savings: readonly Saving[]): Saving {
  const models = new Map<string, ModelBill>()
  for (const next of savings.flatMap(saving => saving.models)) {
    const key = `${next.listPrice} ${next.model}`
    const { saved = 0, prices = [] } = models.get(key) ?? {}
    const more = next.prices.filter(a => !prices.some(b => a.cached === b.cached && a.uncached === b.uncached))
    models.set(key, { ...next, saved: saved + next.saved, prices: [...prices, ...more] })
  }
  const sum = (key: keyof Figures): number => Math.round(savings.reduce((total, saving) => total + saving[key], 0))
  return {
    ...{ tokens: sum('tokens'), baseline: sum('baseline'), bill: sum('bill'), baselineBill: sum('baselineBill') },
    models: [...models.values()],
  }
}
