import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { characterBoundary } from '../base/text.js'
import type { Cleanup } from '../content/cleanups.js'
import { clean } from '../content/cleanups.js'
import type { Codec } from '../content/codecs/codecs.js'
import { CODECS } from '../content/codecs/codecs.js'
import { writeLosslessForm } from '../content/codecs/lossless-form.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { KeptLine } from '../contract/strategies/proposal.js'
import type { ExcerptStyle, Layout, Piece } from './layout.js'
import { demand } from './rejection.js'

/** The text of a layout, without marker and wrapping. Kept lines come from the source itself, and ours are in square brackets. */
export function render({ pieces, excerpt }: Layout, input: EntryInput, tail: string): string {
  const { lines, firstLine, locale } = input
  const textOf = (piece: Piece): string => {
    const { from, to } = piece
    switch (piece.as) {
      case 'kept': {
        const line = clean(lines[from] as string, excerpt?.cleanups ?? [])
        const remark = piece.note === undefined ? '' : ` [${oneLine(piece.note)}]`
        return (piece.spans ? clip(line, piece.spans, input) : line) + remark
      }
      case 'gap':
        if (excerpt?.gaps === 'count') return `[${to - from}]`
        return to - from === 1 ? `[… ${firstLine + from}]` : `[… ${firstLine + from}-${firstLine + to - 1}]`
      case 'pointer':
        return pointerText(input)
      case 'coded':
        return writeLosslessForm(piece.codec, CODECS.get(piece.codec) as Codec, piece.text, tail, locale)
      case 'generated':
        return `${say(locale, '[summary, not the original text]', '[摘要，并非原文]')}\n${piece.text}`
    }
  }
  const statistics = excerpt?.statistics === undefined ? [] : [`[统计] ${oneLine(excerpt.statistics)}`]
  const body = pieces.map(textOf)
  return [...(excerpt ? [legend(excerpt, pieces, locale)] : []), ...statistics, ...body].join('\n')
}

function clip(line: string, spans: NonNullable<KeptLine['spans']>, { locale }: EntryInput): string {
  const omitted = (count: number): string => (count > 0 ? say(locale, `[… ${count} chars]`, `[… ${count} 字符]`) : '')
  let [shown, next] = ['', 0]
  for (const span of spans) {
    demand(span.every(Number.isInteger), 'a span of a line is not a pair of offsets')
    const [from, to] = [characterBoundary(line, span[0]), characterBoundary(line, span[1])]
    demand(from >= next && to >= from && to <= line.length, 'the spans of a line are out of order')
    shown += omitted(from - next) + line.slice(from, to)
    next = to
  }
  return shown + omitted(line.length - next)
}

function oneLine(text: string): string {
  demand(typeof text === 'string' && !/[\r\n]/.test(text), 'a remark of its own runs over several lines')
  return text
}

const CLEANUP_NAMES: Record<Cleanup, readonly [string, string]> = {
  colours: ['colours', '颜色'],
  timestamps: ['time prefixes', '时间前缀'],
  redraws: ['progress redraws', '进度刷新'],
  crlf: ['CRs', '行尾回车符'],
}

function legend({ gaps, cleanups }: ExcerptStyle, pieces: readonly Piece[], locale: Locale): string {
  const parts = [
    gaps === 'count'
      ? say(locale, 'excerpt: [n] = n unchanged lines', '节选：[n]=n 行未改动')
      : say(locale, 'excerpt: [… a-b] = lines a to b left out', '节选：[… a-b]=略去第 a 至 b 行'),
  ]
  if (pieces.some(piece => piece.as === 'kept' && piece.note?.startsWith('×'))) {
    parts.push(say(locale, '[×n] = n in all', '[×n]=共 n 条'))
  }
  const removed = cleanups.map(cleanup => say(locale, ...CLEANUP_NAMES[cleanup]))
  if (removed.length > 0) parts.push(say(locale, `without ${removed.join(', ')}`, `已去除${removed.join('、')}`))
  return `[${parts.join(say(locale, '; ', '；'))}]`
}

function pointerText({ locale, lines }: EntryInput): string {
  const opening = (lines.find(line => line.trim() !== '') ?? '').trim().slice(0, 60).toWellFormed()
  return say(
    locale,
    `[identical to an earlier result above, which starts: ${opening}]`,
    `[与上文的一条结果完全相同，其开头为：${opening}]`,
  )
}
