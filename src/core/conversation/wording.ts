import { type Locale, say } from '../base/locale.js'
import { exitStatusOf } from '../content/envelope.js'
import type { StubEdit } from '../contract/strategies/history.js'

/** As the paper words it. It stays in English, because tools and people search for it. */
export const SUMMARY_OPENING = 'Summary of previous tool calls:'

/** What a stub shows in place of its preview when a summary covers it. The first of them carries the summary. */
export type Coverage = { readonly summary: string } | 'covered-above' | undefined

export function stubText(
  { preview, facts }: StubEdit,
  original: string,
  coverage: Coverage,
  marker: string,
  locale: Locale,
): string {
  const label = `${marker} ${say(locale, '[stub]', '[存根]')}`
  const rest = [facts, exitStatusOf(original)]
  if (coverage === 'covered-above') return lines(label, say(locale, 'See the summary above.', '见上文摘要。'), ...rest)
  return coverage ? lines(`${SUMMARY_OPENING} ${coverage.summary}`, label, ...rest) : lines(label, preview, ...rest)
}

export function summaryText(summary: string, marker: string): string {
  return lines(`${SUMMARY_OPENING} ${summary}`, marker)
}

export function cardText(card: string, marker: string, locale: Locale): string {
  return lines(
    `${say(locale, '[density card: the work on the request above]', '[density card：上一条请求的处理记录]')} ${marker}`,
    card,
  )
}

function lines(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n')
}
