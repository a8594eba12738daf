import { say } from '../base/locale.js'
import { characterBoundary } from '../base/text.js'
import { CLEANUPS, type Cleanup, clean } from '../content/cleanups.js'
import { unchangedLines } from '../content/diff-hunks.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { ExcerptProposal, KeptLine } from '../contract/strategies/proposal.js'
import { demand } from './rejection.js'

export interface Excerpt {
  readonly text: string
  /** The indexes of the lines that are there in full. */
  readonly whole: ReadonlySet<number>
}

/** Builds the excerpt from the source itself. Every line of ours is in square brackets. */
export function renderExcerpt(proposal: ExcerptProposal, input: EntryInput): Excerpt {
  const cleanups = proposal.cleanups ?? []
  demand(
    cleanups.every(cleanup => CLEANUPS.includes(cleanup)),
    'it names an unknown clean-up',
  )
  const gap = proposal.gaps === 'count' ? countedGap(input) : rangedGap(input)
  const shown = [legend(proposal, input)]
  if (proposal.statistics !== undefined) shown.push(`[统计] ${oneLine(proposal.statistics)}`)
  const whole = new Set<number>()
  let next = 0
  for (const entry of proposal.keep) {
    const { index, note, spans }: KeptLine = typeof entry === 'number' ? { index: entry } : entry
    const source = input.lines[index]
    demand(
      typeof index === 'number' && typeof source === 'string',
      'it keeps a line that the source does not have; "keep" takes indexes into "lines", from 0',
    )
    demand(index >= next, 'its lines are out of order')
    demand(!spans || proposal.gaps !== 'count', 'it cuts into a line of a diff')
    if (index > next) shown.push(gap(next, index))
    const line = clean(source, cleanups)
    shown.push((spans ? clip(line, spans, input) : line) + (note === undefined ? '' : ` [${oneLine(note)}]`))
    if (!spans) whole.add(index)
    next = index + 1
  }
  if (next < input.lines.length) shown.push(gap(next, input.lines.length))
  return { text: shown.join('\n'), whole }
}

type Gap = (from: number, to: number) => string

function rangedGap({ firstLine }: EntryInput): Gap {
  return (from, to) => (to - from === 1 ? `[… ${firstLine + from}]` : `[… ${firstLine + from}-${firstLine + to - 1}]`)
}

function countedGap({ lines }: EntryInput): Gap {
  const unchanged = unchangedLines(lines)
  return (from, to) => {
    for (let index = from; index < to; index++) demand(unchanged?.has(index), 'a counted gap hides more than context')
    return `[${to - from}]`
  }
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

function legend({ gaps, keep, cleanups = [] }: ExcerptProposal, { locale }: EntryInput): string {
  const parts = [
    gaps === 'count'
      ? say(locale, 'excerpt: [n] = n unchanged lines', '节选：[n]=n 行未改动')
      : say(locale, 'excerpt: [… a-b] = lines a to b left out', '节选：[… a-b]=略去第 a 至 b 行'),
  ]
  if (keep.some(entry => typeof entry !== 'number' && entry.note?.startsWith('×'))) {
    parts.push(say(locale, '[×n] = n in all', '[×n]=共 n 条'))
  }
  const removed = cleanups.map(cleanup => say(locale, ...CLEANUP_NAMES[cleanup]))
  if (removed.length > 0) parts.push(say(locale, `without ${removed.join(', ')}`, `已去除${removed.join('、')}`))
  return `[${parts.join(say(locale, '; ', '；'))}]`
}
