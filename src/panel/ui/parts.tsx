// The small pieces that all pages share.
import { createContext, Fragment, type ReactElement, type ReactNode, useContext, useState } from 'react'
import { whole } from './figures.js'
import { type Translate, translator } from './words.js'

export const Words = createContext<Translate>(translator('en'))
export const useWords = (): Translate => useContext(Words)

/** Our own sentence, with its code between backquotes. */
export function Prose({ text }: { text: string }): ReactElement {
  const pieces = text.split('`').map((piece, nth) => ({ piece, nth }))
  return (
    <>
      {pieces.map(({ piece, nth }) =>
        nth % 2 ? <code key={nth}>{piece}</code> : <Fragment key={nth}>{piece}</Fragment>,
      )}
    </>
  )
}

export function Problems({
  error,
  problems = [],
}: {
  error: string | undefined
  problems?: readonly string[] | undefined
}): ReactElement {
  const t = useWords()
  return (
    <>
      {[...new Set([...(error ? [t('unreachable', error)] : []), ...problems])].map(problem => (
        <p key={problem} className="dg-notice" data-tone="red" role="alert">
          {problem}
        </p>
      ))}
    </>
  )
}

export type Tone = 'good' | 'amber' | 'red' | undefined

interface CardProps {
  readonly title: string
  readonly value: string
  readonly tone?: Tone
  readonly fill?: number | null
  readonly children: ReactNode
}

export function Card({ title, value, tone, fill, children }: CardProps): ReactElement {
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

interface PagerProps {
  /** What it pages through. */
  readonly of: string
  readonly page: number
  readonly pages: number
  turn(page: number): void
}

/** Its buttons are never `disabled`, which would drop the focus at the last page. */
export function Pager({ of, page, pages, turn }: PagerProps): ReactElement | null {
  const t = useWords()
  const [typed, setTyped] = useState<string>()
  if (pages < 2) return null
  const to = (wanted: number): void => {
    if (Number.isInteger(wanted) && wanted >= 1 && wanted <= pages) turn(wanted)
  }
  return (
    <nav className="dg-pager" aria-label={t('pagesOf', of)}>
      <button type="button" aria-disabled={page === 1} onClick={() => to(page - 1)}>
        {t('previous')}
      </button>
      <input
        inputMode="numeric"
        aria-label={t('page')}
        value={typed ?? page}
        onBlur={() => setTyped(undefined)}
        onChange={({ currentTarget: { value } }) => {
          setTyped(value)
          to(Number(value))
        }}
      />
      <span>/ {whole(pages)}</span>
      <button type="button" aria-disabled={page === pages} onClick={() => to(page + 1)}>
        {t('next')}
      </button>
    </nav>
  )
}

export function Columns({ names }: { names: string }): ReactElement {
  return (
    <thead>
      <tr>
        {names.split('|').map(name => (
          <th key={name} scope="col">
            {name}
          </th>
        ))}
      </tr>
    </thead>
  )
}
