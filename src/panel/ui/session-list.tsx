import { type ReactElement, useEffect, useRef } from 'react'
import type { SessionList, SessionRow } from '../model.js'
import { Days } from './days.js'
import { moment, share, tokens, whole } from './figures.js'
import { Card, Columns, Pager, Problems, Prose, useWords } from './parts.js'
import { go, hrefOf, type Place, pageOf } from './place.js'
import { Savings, toneOf } from './savings.js'
import { POLL_MS, useJson } from './use-json.js'

/** The last part of its folder, by which people know a session best. */
export const titleOf = ({ id, origin }: SessionRow): string => origin?.folder?.split(/[/\\]/).findLast(Boolean) ?? id

interface Props {
  readonly place: Place
  /** The session that the reader has just left, whose row gets the focus back. */
  readonly left: string | undefined
}

export function SessionListPage({ place, left }: Props): ReactElement {
  const t = useWords()
  const q = place.q ?? ''
  const { data, error } = useJson<SessionList>(
    'sessions',
    { q, page: String(pageOf(place)) },
    { again: ({ pending }) => (pending > 0 ? 50 : POLL_MS), keep: true },
  )
  const isEmpty = data?.found === 0 && data.pending === 0 && q === ''
  return (
    <>
      <Problems error={error} problems={data?.problems} />
      <div className="dg-title">
        <h2>{t('allSessions')}</h2>
        {isEmpty && <span className="dg-mode">{data.mode}</span>}
      </div>
      {!data && !error && <p className="dg-empty">{t('loading')}</p>}
      {isEmpty && (
        <div className="dg-empty">
          <h3>{t('emptyTitle')}</h3>
          {(['emptyTry', 'emptyInstall', 'emptyDoctor'] as const).map(word => (
            <p key={word}>
              <Prose text={t(word)} />
            </p>
          ))}
        </div>
      )}
      {data && !isEmpty && (
        <>
          <Savings saving={data.total} note={data.wouldSave > 0 ? t('wouldMore', tokens(data.wouldSave)) : undefined}>
            <Card title={t('sessions')} value={whole(data.found)}>
              <p>{data.pending > 0 ? t('pending', whole(data.pending)) : t(q ? 'matching' : 'inAll')}</p>
            </Card>
          </Savings>
          <Days days={data.days} />
          <input
            type="search"
            className="dg-search"
            aria-label={t('search')}
            placeholder={t('search')}
            value={q}
            onChange={event => go({ list: 'all', q: event.currentTarget.value }, 'replaceState')}
          />
          {data.found === 0 ? <p className="dg-empty">{t('noMatch')}</p> : <Rows rows={data.rows} left={left} />}
          <Pager
            of={t('sessions')}
            page={data.page}
            pages={data.pages}
            turn={page => go({ list: 'all', q, page: String(page) })}
          />
        </>
      )}
    </>
  )
}

/** Sessions that are active take turns at being the newest. While the page holds the same ones, they keep their places. */
function useSteady(rows: SessionList['rows']): SessionList['rows'] {
  const order = useRef<string[]>([])
  if (rows.length !== order.current.length || rows.some(({ id }) => !order.current.includes(id)))
    order.current = rows.map(({ id }) => id)
  return order.current.flatMap(id => rows.find(row => row.id === id) ?? [])
}

function Rows({ rows, left }: Pick<SessionList, 'rows'> & Pick<Props, 'left'>): ReactElement {
  const t = useWords()
  const back = useRef<HTMLAnchorElement>(null)
  useEffect(() => {
    if (document.activeElement === document.body) back.current?.focus()
  }, [])
  return (
    <table className="dg-table dg-sessions">
      <Columns names={t('sessionColumns')} />
      <tbody>
        {useSteady(rows).map(row => {
          const { id, origin, saving, measuring, depth } = row
          const about = [
            origin?.host ?? t('library'),
            origin?.folder,
            origin?.agent,
            origin?.folder && (origin.name ?? id),
          ]
          return (
            <tr key={id}>
              <td style={{ paddingLeft: 12 + 16 * Math.min(depth, 4) }}>
                <a href={hrefOf({ session: id })} ref={id === left ? back : null}>
                  {depth > 0 && '↳ '}
                  {titleOf(row)}
                </a>
                <small>{about.filter(Boolean).join(' · ')}</small>
              </td>
              <td>{moment(row.updatedAt, t.language)}</td>
              <td>{whole(row.requests)}</td>
              <td data-tone={toneOf(saving, measuring)}>
                {measuring ? t('would', tokens(saving.tokens)) : <b>{tokens(saving.tokens)}</b>}
                <small>{share(saving.tokens / saving.baseline)}</small>
              </td>
              <td data-tone={saving.bill < 0 ? 'red' : undefined}>
                {measuring ? '–' : share(saving.bill / saving.baselineBill)}
              </td>
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}
