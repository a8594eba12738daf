import type { Locale } from '../../core/kit.js'
import { say } from '../../core/kit.js'
import { indexesIn } from './error-blocks.js'
import { byMessage, type Group, namingErrors, tiersOf } from './importance.js'
import type { LogLine } from './lines.js'
import { cheapGaps, type Findings, type Selection } from './select.js'

export interface Budget {
  readonly tokens: number
  readonly around: number
  /** The tokens of a line as it would be shown, with its remark. */
  costOf(index: number): number
}

export interface Fitted {
  readonly kept: Selection
  /** What the budget took, if anything. */
  readonly leftOut?: string
}

const GAP_TOKENS = 9
/** For the marker, the legend and the counts. */
const HEADER_TOKENS = 200
/** If the lines that must stay pass the budget by themselves, this share of it is still filled with the rest. */
const ROOM_PAST_THE_BUDGET = 0.25

/** Cuts a selection down to a budget, and keeps what matters most. */
export function fitToBudget(lines: readonly LogLine[], findings: Findings, budget: Budget, locale: Locale): Fitted {
  const { kept: wanted } = findings
  const costs = new Map([...wanted.keys()].map(index => [index, budget.costOf(index)]))
  const chosen = new Set<number>()
  const missing = (group: Group): Set<number> =>
    new Set(
      group
        .flatMap(index => (wanted.has(index) ? [index, findings.headings[index] ?? index] : []))
        .filter(index => wanted.has(index) && !chosen.has(index)),
    )
  const price = (added: ReadonlySet<number>): number => {
    let tokens = 0
    for (const index of added) {
      // A run of lines splits a gap in two, unless it touches lines that are shown.
      const gaps = (chosen.has(index - 1) || added.has(index - 1) ? 0 : 1) - (chosen.has(index + 1) ? 1 : 0)
      tokens += (costs.get(index) as number) + gaps * GAP_TOKENS
    }
    return tokens
  }
  let spent = HEADER_TOKENS
  if (spent + price(new Set(wanted.keys())) <= budget.tokens) return { kept: wanted }

  const take = (group: Group, limit: number): void => {
    const added = missing(group)
    const tokens = price(added)
    if (spent + tokens > limit) return
    spent += tokens
    for (const index of added) chosen.add(index)
  }
  take([...findings.frame, ...namingErrors(lines, findings)], Infinity)
  if (spent > budget.tokens) spent = budget.tokens * (1 - ROOM_PAST_THE_BUDGET)
  for (const { groups, share } of tiersOf(lines, findings, budget.around))
    for (const group of groups) take(group, budget.tokens * share)

  const kept: Selection = new Map([...chosen].map(index => [index, wanted.get(index)]))
  for (const index of cheapGaps(lines, kept)) kept.set(index, undefined)
  mendRemarks(lines, findings, kept, locale)
  const leftOut = whatIsLeftOut(lines, findings, kept, locale)
  const over = say(locale, 'left out for length: ', '因篇幅略去：')
  return leftOut ? { kept, leftOut: over + leftOut } : { kept }
}

/** No remark may point at lines that have gone, and an error that stands for others says so. */
function mendRemarks(lines: readonly LogLine[], findings: Findings, kept: Selection, locale: Locale): void {
  for (const [index, target] of findings.echoes)
    if (kept.has(index) && !indexesIn(target).every(earlier => kept.has(earlier))) kept.set(index, undefined)
  for (const same of byMessage(lines, findings.errors)) {
    const shown = same.filter(error => kept.has(error.from))
    if (!shown[0] || shown.length === same.length) continue
    const count = same.reduce((sum, error) => sum + error.count, 0)
    kept.set(shown[0].from, say(locale, `×${count} with this message`, `×${count} 消息相同`))
  }
}

function whatIsLeftOut(lines: readonly LogLine[], findings: Findings, kept: Selection, locale: Locale): string {
  const isGone = (index: number): boolean =>
    findings.kept.has(index) && !kept.has(index) && lines[index]?.text.trim() !== ''
  let [repeats, errors, details] = [0, 0, 0]
  for (const same of byMessage(lines, findings.errors)) {
    const isSaid = same.some(error => kept.has(error.from))
    for (const error of same) {
      if (kept.has(error.from)) details += indexesIn(error).filter(isGone).length
      else if (isSaid) repeats += error.count
      else errors += error.count
    }
  }
  const rows = findings.tables.flatMap(indexesIn).filter(isGone).length
  const examples = new Set(findings.examples.flatMap(({ shown }) => shown.filter(isGone))).size
  const counts: [number, string, string][] = [
    [errors, 'errors', '条错误'],
    [repeats, 'repeats of errors that are shown', '条与已示错误相同的消息'],
    [details, 'lines of errors that are shown', '行已示错误的详情'],
    [rows, 'table rows', '行表格'],
    [examples, 'other distinct messages', '条其他不同的消息'],
  ]
  const parts = counts.flatMap(([count, english, chinese]) =>
    count > 0 ? `${count} ${say(locale, english, chinese)}` : [],
  )
  return parts.join(say(locale, ', ', '、'))
}
