import { type ReactElement, useState } from 'react'
import { skipReasonText } from '../../core/contract/skip-reasons.js'
import type { PanelDecision, PanelTexts } from '../model.js'
import { useJson } from './use-json.js'
import { type Translate, tokens, type Word } from './words.js'

interface Props {
  readonly session: string
  readonly t: Translate
}

function Detail({
  decision: { index, outcome, cause },
  session,
  t,
}: Props & { decision: PanelDecision }): ReactElement {
  const hasTexts = !['passed', 'measured', 'failure'].includes(outcome)
  const { data, error } = useJson<PanelTexts>(
    hasTexts ? `/density/texts?sessionId=${encodeURIComponent(session)}&index=${index}` : undefined,
  )
  if (outcome === 'passed') return <p className="dg-why">{skipReasonText(cause, t.language)}</p>
  if (!hasTexts) return <p className="dg-why">{outcome === 'measured' ? t('measuredWhy') : cause}</p>
  if (!data) return <p className="dg-why">{error ?? t('loading')}</p>
  return (
    <div className="dg-texts">
      <h4>{t('original')}</h4>
      <h4>{t('rewrite')}</h4>
      <pre>{data.original ?? t('gone')}</pre>
      <pre>{data.rewrite ?? t(outcome === 'removal' ? 'noText' : 'gone')}</pre>
      {data.cut && <p className="dg-why">{t('cut')}</p>}
    </div>
  )
}

export function Decisions({ decisions, session, t }: Props & { decisions: readonly PanelDecision[] }): ReactElement {
  const [open, setOpen] = useState<string>()
  const [showSmall, setShowSmall] = useState(false)
  const shown = decisions.filter(({ outcome, cause }) => showSmall || outcome !== 'passed' || cause !== 'small')
  return (
    <>
      <h2>
        {t('decisions')}
        <label>
          <input type="checkbox" checked={showSmall} onChange={() => setShowSmall(!showSmall)} /> {t('showSmall')}
        </label>
      </h2>
      <ul className="dg-decisions">
        {shown.map(decision => {
          const { index, at, outcome, subject, cause, tokens: before, tokensAfter } = decision
          const key = `${index} ${outcome} ${subject}`
          return (
            <li key={key}>
              <button
                type="button"
                aria-expanded={open === key}
                onClick={() => setOpen(open === key ? undefined : key)}
              >
                <b data-outcome={outcome}>{t(outcome as Word)}</b>
                <span>
                  {outcome === 'warning' ? t('premisesLost', cause) : [subject, cause].filter(Boolean).join(' · ')}
                </span>
                <output>
                  {before === tokensAfter ? before > 0 && tokens(before) : `${tokens(before)} → ${tokens(tokensAfter)}`}
                </output>
                <time>{new Date(at).toLocaleTimeString('en-GB')}</time>
              </button>
              {open === key && <Detail decision={decision} session={session} t={t} />}
            </li>
          )
        })}
      </ul>
    </>
  )
}
