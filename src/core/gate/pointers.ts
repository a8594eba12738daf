import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { markerName } from '../base/marker.js'
import { shorten } from '../base/text.js'
import type { Row } from '../content/document.js'
import type { Draft, Refinement, Run, SourceName } from '../contract/strategies/composer.js'
import { demand } from './rejection.js'

export const POINTER_OPENING = '[= '
const QUOTED_CHARS = 32

/** @throws Rejection unless each run is shown word for word in a source that is in sight. */
function checkRuns(runs: readonly Run[], { rows, isOpen, sources }: Draft): void {
  let next = 0
  for (const { from, to, source, at } of runs) {
    demand(
      [from, to, at].every(Number.isInteger) && from >= next && to > from && to <= rows.length,
      'its runs are out of order',
      'Sort them, and let none overlap',
    )
    demand(
      sources?.get(source.key, source.name.field) === source,
      'it points at something that is not in sight',
      'Take each "source" from "sources" as it is',
    )
    for (let row = from; row < to; row++) {
      const there = at + row - from
      const isSame = isOpen(row) && source.shows(there) && source.rows[there]?.text === rows[row]?.text
      demand(isSame, 'it points at lines that are not shown word for word', 'Ask "isOpen" and "shows" for each row')
    }
    demand(
      isUnbroken(rows.slice(from, to)) && isUnbroken(source.rows.slice(at, at + to - from)),
      'a run spans a gap in the line numbers',
      'End the run at the gap',
    )
    next = to
  }
}

/** What a composer gave, checked and with nothing else in it. @throws Rejection */
export function checkRefinement(refinement: Refinement, draft: Draft): Refinement {
  if ('runs' in refinement) {
    checkRuns(refinement.runs, draft)
    return { runs: refinement.runs }
  }
  const { every } = refinement
  demand(
    Number.isInteger(every) && every >= 2,
    'it gives neither "runs" nor a usable "every"',
    'Make "every" a whole number from 2 up',
  )
  demand(!draft.editsByLine, 'it leaves out line numbers that the tools edit by', 'Return nothing under "editsByLine"')
  return { every }
}

function isUnbroken(rows: readonly Row[]): boolean {
  const first = rows[0]?.number
  return rows.every(({ number }, nth) => number === (first === undefined ? undefined : first + nth))
}

/** In a reader's words. A marker is the quickest to find; without one, calls that look alike are counted back. */
export function sourceText({ call, back, field, marker }: SourceName, locale: Locale): string {
  if (back === 0) return say(locale, `"${field}" of this call`, `本次调用的 "${field}" 参数`)
  const which = marker
    ? say(locale, `the ${call} marked ${markerName(marker)}`, `标记为 ${markerName(marker)} 的 ${call}`)
    : back === 1
      ? say(locale, `the previous ${call}`, `上一次 ${call}`)
      : say(locale, `${call} (${back} such calls back)`, `往前数第 ${back} 次 ${call}`)
  if (field === undefined) return say(locale, which, `${which} 的结果`)
  return say(locale, `"${field}" of ${which}`, `${which} 的 "${field}" 参数`)
}

/** The line that stands for a run. `before` is the run of the pointer before it. */
export function runText(
  { from, to, source, at }: Run,
  before: Run | undefined,
  rows: readonly Row[],
  locale: Locale,
): string {
  const count = to - from
  const range = (first: number): string =>
    say(locale, `lines ${first}-${first + count - 1}`, `第 ${first}-${first + count - 1} 行`)
  const [own, theirs] = [rows[from]?.number, source.rows[at]?.number]
  const here = own === undefined ? say(locale, `${count} lines`, `${count} 行`) : range(own)
  const isSame = before?.source === source
  const named = isSame ? say(locale, 'the source just named', '上一个来源') : sourceText(source.name, locale)
  const skipped = own === undefined ? 0 : own - (rows[from - 1]?.number ?? own - 1) - 1
  // Lines that were deleted leave nothing to show, so they are counted.
  const gone = isSame && before.to === from ? at - before.at - (before.to - before.from) - skipped : 0
  const where =
    named + (gone > 0 ? say(locale, ` (without the ${gone} line(s) before these)`, `（不含其前的 ${gone} 行）`) : '')
  if (theirs !== undefined)
    return (
      POINTER_OPENING +
      say(locale, `${here}: as ${range(theirs)} of ${where}]`, `${here}：同 ${where}${range(theirs)}]`)
    )
  // In a rewrite, a line stands elsewhere than in the original.
  const down = source.isRewritten ? '' : say(locale, ` (${at + 1} down)`, `（其中第 ${at + 1} 行）`)
  const [first, last] = [from, to - 1].map(row => `«${shorten((rows[row] as Row).text.trim(), QUOTED_CHARS)}»`)
  return (
    POINTER_OPENING +
    say(
      locale,
      `${here}: as in ${where}, from ${first}${down} to ${last}]`,
      `${here}：同 ${where}，从 ${first}${down}到 ${last}]`,
    )
  )
}
