import type { Locale } from '../../core/kit.js'
import { instantOf, say, tally } from '../../core/kit.js'
import type { LogLine } from './lines.js'

/** Exact counts over every line that the result holds. */
export function statistics(lines: readonly LogLine[], partial: boolean, locale: Locale): string {
  const size = say(locale, `${lines.length} lines`, `${lines.length} 行`)
  const scope = partial ? say(locale, ' (this part only)', '（仅限本段）') : ''
  const records = lines.flatMap(line => line.records ?? line)
  const levels = [...tally(records.flatMap(line => line.level ?? []))].map(([level, count]) => `${level}=${count}`)
  const statuses = [...tally(records.flatMap(line => line.status ?? []))].map(
    ([status, count]) => `status${status}=${count}`,
  )
  const span = timeSpan(records.flatMap(line => line.time ?? []))
  return [size + scope, levels.join(' '), statuses.sort().join(' '), span].filter(Boolean).join(' · ')
}

/** Earliest to latest where the times can be put in order, since merged logs are not in order; else first to last. */
export function timeSpan(all: readonly string[]): string {
  // A time in another format is one that a message mentions, not one that the logger wrote.
  const formats = all.map(time => /^\d{4}|^\d\d:|^[A-Z]/.exec(time)?.[0].length)
  const usual = [...tally(formats)].reduce((a, b) => (b[1] > a[1] ? b : a), [undefined, 0])[0]
  const times = all.filter((_, index) => formats[index] === usual)
  const [first] = times
  if (first === undefined) return ''
  const dated = times.flatMap(time => {
    const instant = instantOf(time)
    return instant === undefined ? [] : { time, instant }
  })
  const sortable = dated.length === times.length
  const from = sortable ? dated.reduce((a, b) => (b.instant < a.instant ? b : a)).time : first
  const to = sortable ? dated.reduce((a, b) => (b.instant >= a.instant ? b : a)).time : times.at(-1)
  return from === to ? from : `${from} → ${to}`
}
