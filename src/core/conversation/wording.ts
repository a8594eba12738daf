import { type Locale, say } from '../base/locale.js'
import { withArgument } from '../content/call-arguments.js'
import type { Document } from '../content/document.js'
import { exitStatusOf } from '../content/envelope.js'
import { gapText, looksLikeOurs } from '../content/our-lines.js'
import type { ToolCall } from '../contract/item.js'
import { documentOf } from '../contract/item.js'
import type { StubEdit } from '../contract/strategies/history.js'
import { SUMMARY_OPENING } from '../contract/strategies/history.js'
import { labelOf } from './call-label.js'
import type { Known } from './known.js'

/** What a stub shows in place of its preview when a summary covers it. The first of them carries the summary. */
export type Coverage = { readonly summary: string } | 'covered-above' | undefined

export function stubText(
  { preview, facts, lines: kept = [] }: StubEdit,
  { item, call }: Known,
  coverage: Coverage,
  marker: string,
  locale: Locale,
): string {
  const label = `${marker} ${say(locale, '[stub]', '[存根]')}`
  const rest = [
    kept.length > 0 ? keptLines(documentOf({ item, call }), kept, locale) : '',
    facts,
    exitStatusOf(item.text),
  ]
  if (coverage === 'covered-above') return lines(label, say(locale, 'See the summary above.', '见上文摘要。'), ...rest)
  return coverage ? lines(`${SUMMARY_OPENING} ${coverage.summary}`, label, ...rest) : lines(label, preview, ...rest)
}

const LEGEND = ['[excerpt: [… a-b] = lines a to b left out]', '[节选：[… a-b]=略去第 a 至 b 行]'] as const

/** The stub stands for part of its result only, and no summary. */
export function keepsLines(stub: string): boolean {
  return LEGEND.some(legend => stub.startsWith(legend, stub.indexOf('\n') + 1))
}

/** The ranges as the host wrote them, with each gap marked in place. */
function keptLines({ written, envelope }: Document, kept: NonNullable<StubEdit['lines']>, locale: Locale): string {
  const gap = (from: number, to: number): string[] => (from < to ? [gapText(envelope.firstLine, from, to)] : [])
  const body = kept.flatMap(([from, to], nth) => [
    ...gap(kept[nth - 1]?.[1] ?? 0, from),
    ...written.slice(from, to).map(line => (looksLikeOurs(line) ? `${line} [sic]` : line)),
  ])
  return [say(locale, ...LEGEND), ...body, ...gap(kept.at(-1)?.[1] ?? 0, written.length)].join('\n')
}

/** One line, which no file would hold. Pointers name a call by its label, so a label that came from the argument stays. */
export function argumentStubText(
  { preview, facts }: StubEdit,
  call: ToolCall,
  original: string,
  marker: string,
  locale: Locale,
): string {
  const label = `${marker} ${say(locale, '[stub, not what you wrote; never copy it]', '[存根，并非你写的内容，切勿照抄]')}`
  const isNamedByIt = labelOf({ ...call, args: withArgument(call.args, original, label) }) !== labelOf(call)
  return lines(label, isNamedByIt ? labelOf(call) : '', preview, facts).replace(/\s*\n\s*/g, ' · ')
}

// A host may show a model its calls with all but ASCII escaped, and the copy then has the escapes.
const STUB = /\[density #density-([0-9a-f]{8,64}) [^\]\n]{1,200}\] \[(?:stub[\],]|存根[\]，]|\\+u5b58\\+u6839)/g

/** The ids of all that reads like a stub in a text. */
export function stubIdsIn(text: string): string[] {
  return [...text.matchAll(STUB)].map(([, id]) => id as string)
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
