import type { LoadedPolicy } from '../../config/load.js'
import { type Locale, say } from '../../core/base/locale.js'
import { comparisonRows, comparisonWarnings } from '../replay/comparison.js'
import { caveat, type ReplayReport, type SessionReport } from '../replay/report.js'
import { switchedOffIn } from '../replay/switched-off.js'
import { policyLine, priceLines } from '../replay/terms.js'
import { formatPercent, percent } from '../table.js'
import { changeLines, conclusionLines, tuningRows } from '../tuning/report.js'
import type { Goal, Score } from '../tuning/search.js'
import type { Tuning } from '../tuning/tune.js'
import type { Written } from '../tuning/verdict.js'
import { heading, list, page, paragraph, table } from './page.js'
import { type Colour, type Point, plot } from './plot.js'

function plotTitle(saving: Goal['saving'], locale: Locale): string {
  return saving === 'billSaved'
    ? say(locale, 'Bill saved (up) against starved steps (right)', '费用节省（纵轴）与信息缺失的步骤（横轴）')
    : say(locale, 'Tokens saved (up) against starved steps (right)', 'token 节省（纵轴）与信息缺失的步骤（横轴）')
}

const pointAt = (x: number, y: number, colour: Colour, what: string): Point => ({
  x,
  y,
  colour,
  about: `${what}: ${formatPercent(y)}, ${formatPercent(x)}`,
})

export function comparePage(
  reports: readonly [ReplayReport, ReplayReport],
  policies: readonly LoadedPolicy[],
  locale: Locale,
): string {
  const pointOf = (row: SessionReport | ReplayReport['total'], side: number, what: string): Point =>
    pointAt(percent(row.starvedSteps, row.needySteps) ?? 0, row.billSaved ?? 0, side === 0 ? 'blue' : 'good', what)
  const [names, all] = [['A', 'B'], say(locale, 'all sessions', '全部会话')]
  const points = [
    ...reports.flatMap(({ sessions }, side) => sessions.map(one => pointOf(one, side, `${names[side]}, ${one.file}`))),
    ...reports.map(({ total }, side) => ({
      ...pointOf(total, side, `${names[side]}, ${all}`),
      name: names[side] as string,
    })),
  ]
  const legend = (name: string): string => say(locale, `${name}: each session, and all`, `${name}：各会话及合计`)
  return page(
    say(locale, 'Density Guard comparison', 'Density Guard 对比'),
    [
      ...comparisonWarnings(reports, locale).map(line => paragraph(line, 'bad')),
      ...policies.map((loaded, side) => paragraph(`${names[side]} · ${policyLine(loaded, locale)}`)),
      ...priceLines(
        reports.flatMap(({ sessions }) => sessions.flatMap(({ priced }) => priced)),
        locale,
      ).map(line => paragraph(line)),
      plot({
        title: plotTitle('billSaved', locale),
        points,
        units: ['%', '%'],
        key: [
          ['●', 'blue', legend('A')],
          ['●', 'good', legend('B')],
        ],
      }),
      table(comparisonRows(reports, locale)),
      paragraph(caveat(locale)),
    ],
    locale,
  )
}

export function tunePage(
  tuning: Tuning,
  goal: Goal,
  written: Written | undefined,
  loaded: LoadedPolicy,
  locale: Locale,
): string {
  const [present, winner] = [say(locale, 'present', '当前'), say(locale, 'winner', '最优')]
  const pointOf = (score: Score, colour: Colour, what: string): Point =>
    pointAt(score.starved, score[goal.saving], colour, what)
  const changes = changeLines(tuning)
  return page(
    say(locale, 'Density Guard tuning', 'Density Guard 调优'),
    [
      ...switchedOffIn(tuning.faults, locale).map(line => paragraph(line, 'bad')),
      list(conclusionLines(tuning, goal, written, locale)),
      ...[policyLine(loaded, locale), ...priceLines(tuning.priced, locale)].map(line => paragraph(line)),
      plot({
        title: plotTitle(goal.saving, locale),
        points: [
          ...tuning.trials.map(({ score, changes }) => pointOf(score, 'soft', JSON.stringify(changes))),
          { ...pointOf(tuning.present.searched, 'blue', present), name: 'P' },
          { ...pointOf(tuning.winner.searched, 'good', winner), name: 'W' },
        ],
        rules: [goal.maxStarved],
        units: ['%', '%'],
        key: [
          ['P', 'blue', present],
          ['W', 'good', winner],
          ['●', 'soft', say(locale, 'other trials', '其他试验')],
          ['┆', 'soft', say(locale, 'the limit', '上限')],
        ],
      }),
      table(tuningRows(tuning, locale)),
      ...(changes.length > 0 ? [heading(say(locale, 'What the winner changes', '最优策略的改动')), list(changes)] : []),
      paragraph(caveat(locale)),
    ],
    locale,
  )
}
