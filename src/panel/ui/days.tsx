import type { ReactElement } from 'react'
import type { Day } from '../model.js'
import { tokens } from './figures.js'
import { useWords } from './parts.js'

const DAY_MS = 86_400_000
const BARS = { least: 14, most: 60 }

/** A bar for each day up to the last that has a figure, or for each week if the days are too many. A loss points down. */
export function Days({ days }: { days: readonly Day[] }): ReactElement | null {
  const t = useWords()
  const dated = days
    .map(({ day, tokens: saved }) => ({ saved, at: Date.parse(day) / DAY_MS }))
    .filter(({ at }) => at >= 0)
  const [first, last] = [dated[0]?.at, dated.at(-1)?.at]
  if (first === undefined || last === undefined) return null
  const width = last - first < BARS.most ? 1 : 7
  const count = Math.min(BARS.most, Math.max(BARS.least, Math.floor((last - first) / width) + 1))
  const bars = Array.from({ length: count }, (_, nth) => {
    const from = last + 1 - (count - nth) * width
    const name = new Date(from * DAY_MS).toLocaleDateString(t.language, {
      month: 'short',
      day: 'numeric',
      timeZone: 'UTC',
    })
    return {
      from,
      name,
      saved: dated.reduce((sum, { at, saved }) => sum + (at >= from && at < from + width ? saved : 0), 0),
    }
  })
  const [top, bottom] = [Math.max(1, ...bars.map(({ saved }) => saved)), Math.min(0, ...bars.map(({ saved }) => saved))]
  const percent = (size: number): string => `${(100 * size) / (top - bottom)}%`
  return (
    <figure className="dg-days">
      <figcaption>{t(width === 1 ? 'byDay' : 'byWeek')}</figcaption>
      <small>{tokens(top)}</small>
      <div>
        {bars.map(({ from, name, saved }) => (
          <span key={from} role="img" aria-label={`${name}: ${tokens(saved)}`} title={`${name}: ${tokens(saved)}`}>
            <i
              data-tone={saved < 0 ? 'red' : undefined}
              style={{ height: percent(Math.abs(saved)), top: percent(top - Math.max(0, saved)) }}
            />
          </span>
        ))}
      </div>
      <p>
        <small>{bars[0]?.name}</small>
        <small>{bars.at(-1)?.name}</small>
      </p>
    </figure>
  )
}
