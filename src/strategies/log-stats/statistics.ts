import type { Locale } from '../../core/kit.js'
import { say, tally } from '../../core/kit.js'
import type { LogLine } from './lines.js'

/** Exact counts over every line that the result holds. */
export function statistics(lines: readonly LogLine[], partial: boolean, locale: Locale): string {
  const size = say(locale, `${lines.length} lines`, `${lines.length} 行`)
  const scope = partial ? say(locale, ' (this part only)', '（仅限本段）') : ''
  const levels = [...tally(lines.flatMap(line => line.level ?? []))].map(([level, count]) => `${level}=${count}`)
  const statuses = [...tally(lines.flatMap(line => line.status ?? []))].map(
    ([status, count]) => `status${status}=${count}`,
  )
  const span = timeSpan(lines.flatMap(line => line.time ?? []))
  return [size + scope, levels.join(' '), statuses.sort().join(' '), span].filter(Boolean).join(' · ')
}

/** Earliest to latest where the times sort as text, since merged logs are not in order; else first to last. */
export function timeSpan(all: readonly string[]): string {
  // A time in another format is one that a message mentions, not one that the logger wrote.
  const formats = all.map(time => /^\d{4}|^\d\d:|^[A-Z]/.exec(time)?.[0].length)
  const usual = [...tally(formats)].reduce((a, b) => (b[1] > a[1] ? b : a), [undefined, 0])[0]
  const times = all.filter((_, index) => formats[index] === usual)
  const [first] = times
  if (first === undefined) return ''
  const zoneOf = (time: string): string => /[+-]\d\d:?\d\d$/.exec(time)?.[0] ?? ''
  const sortable = times.every(
    time => /^\d{4}\D\d\d\D\d\d\D\d\d\D\d\d\D\d\d/.test(time) && zoneOf(time) === zoneOf(first),
  )
  const key = (time: string): string => time.replace(/Z$/, '')
  const from = sortable ? times.reduce((a, b) => (key(b) < key(a) ? b : a)) : first
  const to = sortable ? times.reduce((a, b) => (key(b) > key(a) ? b : a)) : times.at(-1)
  return from === to ? from : `${from} → ${to}`
}
