import { type ReactElement, useState } from 'react'
import type { PanelSnapshot, PanelTimeline } from '../model.js'
import { Cards, Windows } from './cards.js'
import { Chart } from './chart.js'
import { Decisions } from './decisions.js'
import style from './panel.css'
import { useJson } from './use-json.js'
import { type Language, translator } from './words.js'

const POLL_MS = 2000

interface Props {
  readonly language: Language
  /** The session that the host has open. */
  readonly current?: string | undefined
  readonly onClose?: () => void
}

export function Panel({ language, current, onClose }: Props): ReactElement {
  const t = translator(language)
  const [chosen, setChosen] = useState<string>()
  const wanted = chosen ?? current ?? ''
  const { data: snapshot, error } = useJson<PanelSnapshot>(
    `/density/snapshot?sessionId=${encodeURIComponent(wanted)}`,
    POLL_MS,
  )
  const session = snapshot?.sessions.find(({ id }) => id === wanted) ?? snapshot?.sessions[0]
  const { data: timeline } = useJson<PanelTimeline>(
    session && `/density/timeline?sessionId=${encodeURIComponent(session.id)}`,
    POLL_MS,
  )
  const measuring = (session ?? snapshot)?.measuring
  const problems = [...(error ? [`${t('unreachable')}: ${error}`] : []), ...(snapshot?.problems ?? [])]
  return (
    <div className="dg-panel" lang={language}>
      <style>{style}</style>
      <header>
        <h1>{t('title')}</h1>
        {snapshot && <span className="dg-mode">{measuring ? 'shadow' : snapshot.mode.replace('shadow', 'on')}</span>}
        {session && (
          <select aria-label={t('session')} value={session.id} onChange={event => setChosen(event.currentTarget.value)}>
            {snapshot?.sessions.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        )}
        {onClose && (
          <button type="button" className="dg-close" aria-label={t('close')} onClick={onClose}>
            ✕
          </button>
        )}
      </header>
      {[...new Set(problems)].map(problem => (
        <p key={problem} className="dg-notice" role="alert">
          {problem}
        </p>
      ))}
      {measuring && (
        <p className="dg-notice">
          {t('shadow')} {t('switchOn')} <code>mode: balanced</code> <code>write: true</code>
        </p>
      )}
      {!measuring && session && session.statusLines.length > 1 && (
        <p className="dg-notice">{session.statusLines.join('\n')}</p>
      )}
      {!session && <p className="dg-empty">{t(snapshot ? 'empty' : 'loading')}</p>}
      {snapshot && session && <Cards session={session} snapshot={snapshot} t={t} />}
      {session && timeline && (
        <>
          <h2>{t('chart')}</h2>
          <Chart steps={timeline.steps} t={t} />
          <Decisions key={session.id} decisions={timeline.decisions} session={session.id} t={t} />
          <h2>{t('windows')}</h2>
          <Windows session={session} t={t} />
        </>
      )}
    </div>
  )
}
