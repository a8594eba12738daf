import { type ReactElement, useEffect, useRef } from 'react'
import type { PanelTimeline, SessionAnswer, SessionDetail } from '../model.js'
import { Cards, Status, Windows } from './cards.js'
import { Chart } from './chart.js'
import { Decisions } from './decisions.js'
import { moment, tokens } from './figures.js'
import { MemoryTab } from './memory.js'
import { Problems, useWords } from './parts.js'
import { go, hrefOf, type Place } from './place.js'
import { Savings } from './savings.js'
import { titleOf } from './session-list.js'
import { POLL_MS, useJson } from './use-json.js'

const TABS = ['steps', 'memory', 'windows'] as const

interface Props {
  readonly id: string
  readonly place: Place
  /** The reader came by a link, which is gone now, and its focus with it. */
  readonly takesFocus: boolean
}

export function SessionPage({ id, place, takesFocus }: Props): ReactElement {
  const t = useWords()
  const query = { sessionId: id, locale: t.language }
  const { data, error } = useJson<SessionAnswer>('session', query, { again: () => POLL_MS, keep: true })
  const heading = useRef<HTMLHeadingElement>(null)
  const isDue = useRef(takesFocus)
  useEffect(() => {
    if (isDue.current && document.activeElement === document.body) heading.current?.focus()
  }, [])
  const session = data?.session
  const mode = session ? session.view.mode : data?.mode
  return (
    <>
      <Problems error={error} problems={data?.problems} />
      <div className="dg-title">
        <h2 ref={heading} tabIndex={-1}>
          {session ? titleOf(session.row) : id}
        </h2>
        {mode && <span className="dg-mode">{mode}</span>}
      </div>
      {session ? (
        <Body session={session} place={place} />
      ) : (
        !error && <p className="dg-empty">{t(data ? 'noSession' : 'loading')}</p>
      )}
    </>
  )
}

function Body({ session, place }: { session: SessionDetail; place: Place }): ReactElement {
  const t = useWords()
  const { view, row, stamp } = session
  const { id, status, saved, requests } = view
  const tabs = requests > 0 ? TABS : TABS.slice(0, 2)
  const tab = tabs.find(one => one === place.tab) ?? 'steps'
  const about = [
    row.origin?.host ?? t('library'),
    row.origin?.folder,
    view.model,
    status && t('started', moment(status.startedAt, t.language)),
  ]
  const costs = row.measuring ? undefined : t('afterCosts', tokens(saved.carried), tokens(saved.overhead))
  return (
    <>
      <p className="dg-aside dg-about">
        {about.filter(Boolean).join(' · ')} · <span className="dg-id">{id}</span>
        {status?.parent && (
          <>
            {' · '}
            <a href={hrefOf({ session: status.parent })}>{t('parent')}</a>
          </>
        )}
      </p>
      <Status view={view} />
      <Savings saving={row.saving} measuring={row.measuring} note={requests === 0 ? t('countedOnce') : costs} />
      {requests > 0 && <Cards session={session} />}
      <nav className="dg-tabs" aria-label={t('sections')}>
        {tabs.map(one => (
          <a key={one} href={hrefOf({ session: id, tab: one })} aria-current={one === tab}>
            {t(one)}
          </a>
        ))}
      </nav>
      {tab === 'steps' && <Steps session={id} stamp={stamp} place={place} />}
      {tab === 'memory' && <MemoryTab session={id} />}
      {tab === 'windows' && <Windows view={view} />}
    </>
  )
}

function Steps({ session, stamp, place }: { session: string; stamp: string; place: Place }): ReactElement {
  const t = useWords()
  const { data, error } = useJson<PanelTimeline>('timeline', { sessionId: session }, { stamp })
  const chosen = Number(place.step) || data?.decisions.find(({ id }) => id === place.decision)?.step
  return (
    <>
      <Problems error={error} />
      {data && data.steps.length > 0 && (
        <>
          <div className="dg-title">
            <h3>{t('chart')}</h3>
            <p className="dg-aside">{t('chartHelp')}</p>
          </div>
          <Chart steps={data.steps} chosen={chosen} choose={step => go({ session, step: String(step) })} />
        </>
      )}
      {data && <Decisions session={session} stamp={stamp} place={place} decisions={data.decisions} />}
    </>
  )
}
