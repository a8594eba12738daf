import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { characterBoundary } from '../base/text.js'
import type { Cleanup } from '../content/cleanups.js'
import { clean } from '../content/cleanups.js'
import { writeLosslessForm } from '../content/codecs/lossless-form.js'
import { gapText, looksLikeOurs } from '../content/our-lines.js'
import type { SourceName } from '../contract/strategies/composer.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { KeptLine } from '../contract/strategies/proposal.js'
import type { ExcerptStyle, Layout, Piece } from './layout.js'
import { sourceText } from './pointers.js'
import { demand } from './rejection.js'

/** The text of a layout, without marker and wrapping. Kept lines come from the source itself, and ours are in square brackets. */
export function render(
  { pieces, excerpt, isOneOfSeveral }: Layout,
  input: EntryInput,
  tail: string,
  twin?: SourceName,
): string {
  const { lines, firstLine, locale } = input
  let hasLookAlike = false
  const textOf = (piece: Piece): string => {
    const { from, to } = piece
    switch (piece.as) {
      case 'kept': {
        const line = clean(lines[from] as string, excerpt?.cleanups ?? [])
        const remark = piece.note === undefined ? '' : ` [${oneLine(piece.note)}]`
        const isLookAlike = looksLikeOurs(line)
        hasLookAlike ||= isLookAlike
        return (piece.spans ? clip(line, piece.spans, input) : line) + (isLookAlike ? ' [sic]' : '') + remark
      }
      case 'gap':
        if (excerpt?.gaps === 'count') return `[${to - from}]`
        return gapText(firstLine, from, to)
      case 'pointer':
        return twin
          ? say(
              locale,
              `[identical to the result of ${sourceText(twin, locale)}]`,
              `[与${sourceText(twin, locale)}完全相同]`,
            )
          : ''
      case 'run':
        return piece.text
      case 'coded':
        return writeLosslessForm(piece.codec, piece.text, tail, locale)
      case 'generated':
        return `${say(locale, '[summary, not the original text]', '[摘要，并非原文]')}\n${piece.text}`
    }
  }
  const statistics = excerpt?.statistics === undefined ? [] : [`[统计] ${oneLine(excerpt.statistics)}`]
  const body = pieces.map(textOf)
  const range = `${firstLine}-${firstLine + lines.length - 1}`
  const more = [
    ...(isOneOfSeveral && excerpt?.gaps === 'range'
      ? [say(locale, `of lines ${range} only`, `仅限第 ${range} 行`)]
      : []),
    ...(hasLookAlike
      ? [say(locale, "[sic] = the brackets before it are the tool's own", '[sic]=其前的方括号内容出自工具原文')]
      : []),
  ]
  return [...(excerpt ? [legend(excerpt, pieces, more, locale)] : []), ...statistics, ...body].join('\n')
}

function clip(line: string, spans: NonNullable<KeptLine['spans']>, { locale }: EntryInput): string {
  const omitted = (count: number): string => (count > 0 ? say(locale, `[… ${count} chars]`, `[… ${count} 字符]`) : '')
  let [shown, next] = ['', 0]
  for (const span of spans) {
    demand(
      span.every(Number.isInteger),
      'a span of a line is not a pair of offsets',
      'Give [from, to] as whole numbers',
    )
    const [from, to] = [characterBoundary(line, span[0]), characterBoundary(line, span[1])]
    demand(
      from >= next && to >= from && to <= line.length,
      'the spans of a line are out of order',
      'Sort them, and keep them within the line',
    )
    shown += omitted(from - next) + line.slice(from, to)
    next = to
  }
  return shown + omitted(line.length - next)
}

function oneLine(text: string): string {
  demand(
    typeof text === 'string' && !/[\r\n]/.test(text),
    'a remark of its own runs over several lines',
    'Take the line breaks out of "note" and "statistics"',
  )
  return text
}

const CLEANUP_NAMES: Record<Cleanup, readonly [string, string]> = {
  colours: ['colours', '颜色'],
  timestamps: ['time prefixes', '时间前缀'],
  redraws: ['progress redraws', '进度刷新'],
  crlf: ['CRs', '行尾回车符'],
}

function legend(
  { gaps, cleanups }: ExcerptStyle,
  pieces: readonly Piece[],
  more: readonly string[],
  locale: Locale,
): string {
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
  return `[${[...parts, ...more].join(say(locale, '; ', '；'))}]`
}
