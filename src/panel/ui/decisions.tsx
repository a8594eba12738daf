import { type ReactElement, useEffect, useRef } from 'react'
import { tally } from '../../core/base/groups.js'
import { skipReasonText } from '../../core/contract/skip-reasons.js'
import type { BreakCause, Outcome, PanelDecision } from '../model.js'
import { timeOfDay, tokens, whole } from './figures.js'
import { Pager, useWords } from './parts.js'
import { go, hrefOf, type Place, pageOf } from './place.js'
import { Text } from './texts.js'
import type { Translate } from './words.js'

const PAGE_ROWS = 50
const KIND_OF = {
  rewritten: 'rewrites',
  measured: 'rewrites',
  stub: 'prunes',
  removal: 'prunes',
  card: 'prunes',
  summary: 'prunes',
  compacted: 'compactions',
  recalled: 'recalls',
  'cache-break': 'breaks',
  warning: 'warnings',
  failure: 'failures',
  passed: 'skips',
} as const satisfies Record<Outcome, string>

interface Props {
  readonly session: string
  readonly stamp: string
  readonly place: Place
  readonly decisions: readonly PanelDecision[]
}

function headline({ outcome, subject, cause }: PanelDecision, t: Translate): string {
  if (outcome === 'warning') return t('premisesLost', cause)
  if (outcome === 'compacted') return t('hostCompacted')
  if (outcome === 'recalled') return t('modelRecalled')
  if (outcome === 'cache-break') return t(`break-${cause as BreakCause}`)
  return [subject, outcome === 'passed' ? skipReasonText(cause, t.language) : cause].filter(Boolean).join(' · ')
}

function explanation(decision: PanelDecision, t: Translate): string {
  const { outcome, cause, why, texts } = decision
  if (outcome === 'passed') return t('passedWhy', skipReasonText(cause, t.language))
  if (outcome === 'measured') return t('measuredWhy')
  if (outcome === 'cache-break') return t('missedCache', whole(decision.tokens))
  if (outcome === 'failure') return cause
  return why ? `${cause}: ${why}` : texts === 0 ? headline(decision, t) : ''
}

export function Decisions({ session, stamp, place, decisions }: Props): ReactElement {
  const t = useWords()
  const opened = useRef<HTMLLIElement>(null)
  // An address that names a decision leads to it. Scrolling gives a promise, which React would call as a clean-up.
  useEffect(() => {
    opened.current?.scrollIntoView({ block: 'nearest' })
  }, [])
  const atStep = decisions.filter(({ step }) => !place.step || step === Number(place.step))
  const counts = tally(atStep.map(({ outcome }) => KIND_OF[outcome]))
  const kinds = [...new Set(Object.values(KIND_OF))].filter(kind => counts.has(kind) || kind === place.kind)
  const kind = kinds.find(one => one === place.kind)
  const found = atStep.filter(({ outcome }) => !kind || KIND_OF[outcome] === kind)
  const pages = Math.max(1, Math.ceil(found.length / PAGE_ROWS))
  // New decisions push the open one down the list, and the page follows it.
  const open = found.findIndex(({ id }) => id === place.decision)
  const page = open === -1 ? Math.min(pages, pageOf(place)) : Math.floor(open / PAGE_ROWS) + 1
  const here = { session, step: place.step, kind }
  return (
    <>
      <div className="dg-title">
        <h3>{place.step ? `${t('decisions')} · ${t('step', place.step)}` : t('decisions')}</h3>
        {place.step && <a href={hrefOf({ session, kind })}>{t('everyStep')}</a>}
        <nav className="dg-kinds" aria-label={t('kinds')}>
          {[undefined, ...kinds].map(one => (
            <a key={one ?? ''} href={hrefOf({ ...here, kind: one })} aria-current={one === kind}>
              {t(`kind-${one ?? 'all'}`)} <b>{whole(one ? (counts.get(one) ?? 0) : atStep.length)}</b>
            </a>
          ))}
        </nav>
      </div>
      {place.decision && !decisions.some(({ id }) => id === place.decision) && (
        <p className="dg-notice" data-tone="amber">
          {t('decisionGone')}
        </p>
      )}
      {found.length === 0 && <p className="dg-empty">{t('noDecisions')}</p>}
      <ul className="dg-decisions">
        {found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map(decision => {
          const { id, at, step, outcome, texts, tokens: before, tokensAfter } = decision
          const isOpen = id === place.decision
          const why = isOpen && explanation(decision, t)
          const toggle = (): void =>
            go(isOpen ? { ...here, page: String(page) } : { ...here, decision: id }, 'replaceState')
          return (
            <li key={id} ref={isOpen ? opened : null}>
              <button type="button" aria-expanded={isOpen} onClick={toggle}>
                <small>{t('step', step)}</small>
                <b className="dg-tag" data-outcome={outcome}>
                  {t(outcome)}
                </b>
                <span>{headline(decision, t)}</span>
                <data value={tokensAfter}>
                  {before === tokensAfter ? before > 0 && tokens(before) : `${tokens(before)} → ${tokens(tokensAfter)}`}
                </data>
                <time>{timeOfDay(at)}</time>
              </button>
              {why && <p className="dg-why">{why}</p>}
              {isOpen && texts > 0 && (
                <div className="dg-texts">
                  {(['original', 'rewrite'] as const).slice(0, texts).map(side => (
                    <Text key={side} session={session} stamp={stamp} decision={id} side={side} />
                  ))}
                </div>
              )}
            </li>
          )
        })}
      </ul>
      <Pager of={t('decisions')} page={page} pages={pages} turn={to => go({ ...here, page: String(to) })} />
    </>
  )
}
