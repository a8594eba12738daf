import type { ReactElement, ReactNode } from 'react'
import type { PanelSession, PanelSnapshot } from '../model.js'
import { share, type Translate, tokens } from './words.js'

const PRESSURE = { amber: 0.65, red: 0.8 }

interface CardProps {
  readonly title: string
  readonly value: string
  readonly tone?: 'good' | 'amber' | 'red' | undefined
  readonly fill?: number | null
  readonly children: ReactNode
}

function Card({ title, value, tone, fill, children }: CardProps): ReactElement {
  return (
    <section className="dg-card" data-tone={tone} aria-label={title}>
      <h3>{title}</h3>
      <strong>{value}</strong>
      {typeof fill === 'number' && (
        <div className="dg-bar">
          <i style={{ width: `${Math.min(100, fill * 100)}%` }} />
        </div>
      )}
      {children}
    </section>
  )
}

export function Cards({
  session,
  snapshot,
  t,
}: {
  session: PanelSession
  snapshot: PanelSnapshot
  t: Translate
}): ReactElement {
  const { saved, anchors, window: size, trigger, pressure, totalTokens } = session
  const pressureTone = (pressure ?? 0) >= PRESSURE.red ? 'red' : (pressure ?? 0) >= PRESSURE.amber ? 'amber' : undefined
  return (
    <div className="dg-cards">
      <Card title={t('capacity')} value={tokens(totalTokens)} fill={size && totalTokens / size}>
        <p>
          {size ? t('capacityOf', tokens(size)) : t('windowUnknown')} · {t(session.reported ? 'reported' : 'estimated')}
        </p>
      </Card>
      <Card title={t('pressure')} value={share(pressure)} fill={pressure} tone={pressureTone}>
        <p>{trigger ? t('pressureOf', tokens(trigger)) : t('triggerUnknown')}</p>
      </Card>
      {session.measuring ? (
        <Card title={t('wouldSave')} value={tokens(saved.wouldSave)}>
          <p>{saved.wouldBillRatio === undefined ? t('estimated') : t('wouldBill', share(saved.wouldBillRatio))}</p>
        </Card>
      ) : (
        <Card title={t('net')} value={tokens(saved.net)} tone={saved.net < 0 ? 'amber' : 'good'}>
          <p>{t('netOf', share(saved.ratio), share(saved.billRatio))}</p>
          <p>{t('recalls', saved.recallCalls, session.failures)}</p>
        </Card>
      )}
      <Card title={t('anchors')} value={share(anchors.stability)} tone={anchors.lost > 0 ? 'amber' : undefined}>
        <p>{anchors.count > 0 ? t('anchorsOf', anchors.count - anchors.lost, anchors.count) : t('noAnchors')}</p>
      </Card>
      <Card title={t('mirror')} value={tokens(session.surfaceTokens)}>
        <p>{t('mirrorOf', tokens(session.rawTokens))}</p>
        <p>{session.mirror ? t('mirrorOn', snapshot.mirrorDir) : t('mirrorOff')}</p>
      </Card>
      <Card title={t('compactions')} value={String(session.compactions)}>
        {session.lastCompactionSurface !== null && <p>{t('compactionsOf', tokens(session.lastCompactionSurface))}</p>}
      </Card>
    </div>
  )
}

export function Windows({ session, t }: { session: PanelSession; t: Translate }): ReactElement {
  const columns = t('windowColumns').split('|')
  return (
    <table className="dg-windows">
      <thead>
        <tr>
          {columns.map(column => (
            <th key={column}>{column}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...session.windows].reverse().map(entry => (
          <tr key={entry.windowId} data-closed={entry.closed}>
            <td>{entry.model ?? '–'}</td>
            <td>{entry.contextWindow ? tokens(entry.contextWindow) : '–'}</td>
            <td>{entry.requests}</td>
            <td>{entry.entries}</td>
            <td>{entry.prunes + entry.turns}</td>
            <td>{tokens(entry.netSaved)}</td>
            <td>{share(entry.trigger && entry.pressurePeak)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
