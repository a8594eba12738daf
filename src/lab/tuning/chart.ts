import { type Locale, say } from '../../core/base/locale.js'
import type { Goal, Score } from './search.js'
import type { Tuning } from './tune.js'

const [COLUMNS, ROWS, LABEL] = [56, 12, 7]

/** Each trial as a point: what it saves, against the steps that it starves. */
export function tradeOffChart(
  { trials, present, winner }: Tuning,
  { saving, maxStarved }: Goal,
  locale: Locale,
): string {
  const scores = trials.map(trial => trial.score)
  const right = Math.max(1, Math.min(maxStarved, 100), ...scores.map(score => score.starved))
  const bottom = Math.floor(Math.min(...scores.map(score => score[saving])))
  const top = Math.max(bottom + 1, Math.ceil(Math.max(...scores.map(score => score[saving]))))
  const columnOf = (starved: number): number => Math.round((starved / right) * (COLUMNS - 1))
  const grid = Array.from({ length: ROWS }, () =>
    Array.from({ length: COLUMNS }, (_, column): string => (column === columnOf(maxStarved) ? '┊' : ' ')),
  )
  const mark = (score: Score, sign: string): void => {
    const row = grid[Math.round(((top - score[saving]) / (top - bottom)) * (ROWS - 1))] as string[]
    row[columnOf(score.starved)] = row[columnOf(score.starved)] === 'P' && sign === 'W' ? '=' : sign
  }
  for (const score of scores) mark(score, '•')
  mark(present.searched, 'P')
  mark(winner.searched, 'W')

  const labelOf = (row: number): string => (row === 0 ? `${top}%` : row === ROWS - 1 ? `${bottom}%` : '')
  const margin = ' '.repeat(LABEL)
  return [
    saving === 'billSaved' ? say(locale, 'bill saved', '费用节省') : say(locale, 'tokens saved', 'token 节省'),
    ...grid.map((row, nth) => `${labelOf(nth).padStart(LABEL - 1)} │${row.join('')}`.trimEnd()),
    `${margin}└${'─'.repeat(COLUMNS)}`,
    `${margin} 0%${`${right.toFixed(1)}%`.padStart(COLUMNS - 2)}  ${say(locale, 'starved steps', '信息缺失的步骤')}`,
    margin +
      say(
        locale,
        ' P present   W winner   = both   • other trials   ┊ the limit',
        ' P 当前   W 最优   = 两者   • 其他试验   ┊ 上限',
      ),
    '',
  ].join('\n')
}
