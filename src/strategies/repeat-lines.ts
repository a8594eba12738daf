import type { Draft, Row, Run, Source, Strategy } from '../core/kit.js'
import { defineComposer, tunable, wholeNumber } from '../core/kit.js'

/** A pointer to unnumbered text quotes its first and last line, so they must tell a reader something. */
const TELLING = /[\p{L}\d]{2}/u
/** A reader can count back so many calls that look alike. A marker is found at any distance. */
const MOST_CALLS_BACK = 3
/** A pointer that need not name its source again costs about this share of one that does. */
const FOLLOWING_COST = 0.6

/** Pointers in place of runs of lines that the model can already see. */
export const repeatLines: Strategy = defineComposer({
  name: 'repeat-lines',
  priority: 30,
  needs: ['tokens'],
  options: { minTokens: tunable(wholeNumber(70, 'The least that a run must hold to become a pointer.', 40), 40, 150) },
  compose(draft, { options, services }) {
    const { sources } = draft
    if (!sources) return undefined
    const { rows } = draft
    const runs: Run[] = []
    for (let row = 0; row < rows.length; row++) {
      if (!draft.isOpen(row)) continue
      const last = runs.at(-1)
      const found = sources
        .placesOf((rows[row] as Row).text)
        .filter(({ source: { name } }) => name.marker || name.back <= MOST_CALLS_BACK)
        .map(place => grown(draft, row, place, last?.to ?? 0))
      // Of two that are as long, the source of the pointer before is easier to follow.
      const worth = ({ from, to, source }: Run): number => to - from + (source === last?.source ? 0.5 : 0)
      const [longest] = found.sort((a, b) => worth(b) - worth(a))
      if (!longest) continue
      const run = trimmed(longest, rows)
      const text = rows
        .slice(run.from, run.to)
        .map(each => each.text)
        .join('\n')
      const gutters = rows[row]?.number === undefined ? 0 : (run.to - run.from) / 2
      const least = options.minTokens * (run.source === last?.source ? FOLLOWING_COST : 1)
      const pays = run.to - run.from >= 3 && services.tokens.count(text) + gutters >= least
      if (pays) runs.push(run)
      // Also past a run that does not pay, which each of its lines would otherwise grow again.
      row = Math.max(row, (pays ? run : longest).to - 1)
    }
    return runs.length > 0 ? { runs } : undefined
  },
})

/** The run through `row` that equals the source's through `place.row`, and starts no earlier than `floor`. */
function grown({ rows, isOpen }: Draft, row: number, place: { source: Source; row: number }, floor: number): Run {
  const { source } = place
  const shift = place.row - row
  const continues = (list: readonly Row[], index: number, start: number): boolean =>
    list[index]?.number === (list[start]?.number === undefined ? undefined : list[start].number + index - start)
  const fits = (index: number): boolean =>
    isOpen(index) &&
    rows[index]?.text === source.rows[index + shift]?.text &&
    source.shows(index + shift) &&
    continues(rows, index, row) &&
    continues(source.rows, index + shift, place.row)
  let [from, to] = [row, row + 1]
  while (from > floor && fits(from - 1)) from--
  while (to < rows.length && fits(to)) to++
  return { from, to, source, at: from + shift }
}

function trimmed(run: Run, rows: readonly Row[]): Run {
  if (run.source.rows[run.at]?.number !== undefined) return run
  let { from, to } = run
  while (from < to && !TELLING.test((rows[from] as Row).text)) from++
  while (to > from && !TELLING.test((rows[to - 1] as Row).text)) to--
  return { ...run, from, to, at: run.at + from - run.from }
}
