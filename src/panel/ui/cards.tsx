import type { ReactElement } from 'react'
import type { PanelSession, SessionDetail } from '../model.js'
import { share, tokens, whole } from './figures.js'
import { Card, Columns, Prose, useWords } from './parts.js'
import { hrefOf } from './place.js'

const PRESSURE = { amber: 0.65, red: 0.8 }

export function Status({ view: { id, status, failures } }: { view: PanelSession }): ReactElement {
  const t = useWords()
  return (
    <section className="dg-status" aria-label={t('working')}>
      <p>
        {status?.on.map(feature => (
          <span key={feature} className="dg-tag" data-tone="good">
            ✓ {feature}
          </span>
        )) ?? t('noStatus')}
        {failures > 0 && (
          <a className="dg-tag" data-tone="red" href={hrefOf({ session: id, kind: 'failures' })}>
            {t('failures', whole(failures))}
          </a>
        )}
      </p>
      {status?.off.map(({ what, cause, cure }) => (
        <p key={what + cause} className="dg-notice" data-tone="amber">
          <b>{t('isOff', what)}</b>
          <Prose text={t('causeAndCure', cause, cure)} />
        </p>
      ))}
    </section>
  )
}

export function Cards({ session: { view, premises, mirrorDir } }: { session: SessionDetail }): ReactElement {
  const t = useWords()
  const { window: size, trigger, pressure, totalTokens } = view
  const pressureTone = (pressure ?? 0) >= PRESSURE.red ? 'red' : (pressure ?? 0) >= PRESSURE.amber ? 'amber' : undefined
  const measure = `${size ? t('capacityOf', tokens(size)) : t('windowUnknown')} · ${t(view.reported ? 'reported' : 'estimated')}`
  return (
    <div className="dg-cards">
      <Card title={t('capacity')} value={totalTokens > 0 ? tokens(totalTokens) : '–'} fill={size && totalTokens / size}>
        <p>{totalTokens > 0 ? measure : t('awaited')}</p>
      </Card>
      <Card title={t('pressure')} value={share(pressure)} fill={pressure} tone={pressureTone}>
        <p>{trigger ? t('pressureOf', tokens(trigger)) : t('triggerUnknown')}</p>
      </Card>
      <Card title={t('mirror')} value={tokens(view.surfaceTokens)}>
        <p>{t('mirrorOf', tokens(view.rawTokens))}</p>
        {view.noticeTokens > 0 && <p>{t('withNotices', tokens(view.noticeTokens))}</p>}
        {view.mirror && <p>{t('mirrorOn', mirrorDir)}</p>}
      </Card>
      <Card title={t('compactions')} value={whole(view.compactions)}>
        {view.lastCompactionSurface !== null && <p>{t('compactionsOf', tokens(view.lastCompactionSurface))}</p>}
      </Card>
      <Card
        title={t('anchors')}
        value={premises ? whole(premises.lost) : '–'}
        tone={premises?.lost ? 'amber' : undefined}
      >
        <p>{premises ? t('anchorsOf', whole(premises.count)) : t('noAnchors')}</p>
        {premises && premises.lost > 0 && (
          <p>
            <a href={hrefOf({ session: view.id, tab: 'memory' })}>{t('seeCarried')}</a>
          </p>
        )}
      </Card>
    </div>
  )
}

export function Windows({ view: { windows, epochCount } }: { view: PanelSession }): ReactElement {
  const t = useWords()
  return (
    <>
      <table className="dg-table dg-windows">
        <Columns names={t('windowColumns')} />
        <tbody>
          {windows.toReversed().map(entry => (
            <tr key={entry.windowId}>
              <td>{entry.model ?? '–'}</td>
              <td>{entry.contextWindow ? tokens(entry.contextWindow) : '–'}</td>
              <td>{whole(entry.requests)}</td>
              <td>{whole(entry.entries)}</td>
              <td>{whole(entry.prunes + entry.turns)}</td>
              <td data-tone={entry.netSaved < 0 ? 'red' : undefined}>{tokens(entry.netSaved)}</td>
              <td>{share(entry.trigger && entry.pressurePeak)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {epochCount > windows.length && <p className="dg-aside">{t('lastWindows', windows.length, epochCount)}</p>}
    </>
  )
}
