import { leavesOf } from '../../config/dotted.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { Settings } from '../../core/contract/settings.js'
import type { Strategy } from '../../core/contract/strategies/strategy.js'
import { caveat } from '../replay/report.js'
import { switchedOffIn } from '../replay/switched-off.js'
import { formatPercent, formatTable } from '../table.js'
import { tradeOffChart } from './chart.js'
import type { PolicyEdit } from './policy-text.js'
import type { Goal, Score } from './search.js'
import type { Tuning } from './tune.js'
import { verdictLines, type Written } from './verdict.js'

/** With fewer, one starved step moves the figure by more than two points. */
const FEW_NEEDY_STEPS = 50

/** The winner's changes, and the flags under which it won. */
export function tunedEdits(
  { winner, replaced }: Tuning,
  flags: Settings,
  strategies: readonly Strategy[],
): PolicyEdit[] {
  const given = leavesOf(flags).filter(({ path }) => path[0] !== 'locale' && path[0] !== 'store')
  const changes = Object.entries(winner.changes).map(([key, value]): PolicyEdit => {
    const path = key.split('.')
    const meaning = strategies.find(({ name }) => name === path[1])?.options?.[path[3] ?? '']?.description ?? ''
    return {
      path,
      value,
      comment: `tuned, from ${JSON.stringify(replaced[key])}. ${meaning.replace(/\s+/g, ' ')}`.trim(),
    }
  })
  // The policy may say the same with the other key, and the two must agree.
  const cards = winner.changes['strategies.turn-cards.enabled']
  if (cards !== undefined) given.push({ path: ['surface'], value: cards })
  return [...given, ...changes]
}

export function tunedHeader(
  { verdict, searched, heldBack, present, winner }: Tuning,
  { maxStarved }: Goal,
  policy: string,
): string {
  const figures = ({ billSaved, tokensSaved, starved }: Score): string =>
    `bill saved ${formatPercent(billSaved)}, tokens saved ${formatPercent(tokensSaved)}, starved steps ${formatPercent(starved)}`
  const judged = winner.heldBack ? `${heldBack} others` : 'the same'
  return [
    ...(verdict === 'better' ? [] : ['# This policy did NOT pass the tests of tuning. It is here to be looked at.']),
    `# Tuned by \`density-guard tune\` on ${searched} sessions, with a limit of ${maxStarved}% of steps starved. Replays of ${judged}:`,
    `#   before: ${figures(present.heldBack ?? present.searched)}`,
    `#   after:  ${figures(winner.heldBack ?? winner.searched)}`,
    '',
    '',
  ].join(policy.includes('\r') ? '\r\n' : '\n')
}

/** The header, and a row for each policy on each set of sessions. */
export function tuningRows(tuning: Tuning, locale: Locale): string[][] {
  const { present, winner } = tuning
  const sets = {
    searched: say(locale, `${tuning.searched} searched`, `${tuning.searched} 个用于搜索`),
    heldBack: say(locale, `${tuning.heldBack} held back`, `${tuning.heldBack} 个留出`),
  }
  const rows = (['searched', 'heldBack'] as const).flatMap(set =>
    [present, winner].flatMap(side => {
      const [score, name] = [
        side[set],
        side === present ? say(locale, 'present', '当前') : say(locale, 'winner', '最优'),
      ]
      return score ? [[sets[set], name, ...[score.billSaved, score.tokensSaved, score.starved].map(formatPercent)]] : []
    }),
  )
  const header = say(
    locale,
    'sessions|policy|bill saved|tokens saved|starved steps',
    '会话|策略|费用节省|token 节省|信息缺失的步骤',
  )
  return [header.split('|'), ...rows]
}

export function changeLines({ winner, replaced }: Tuning): string[] {
  return Object.entries(winner.changes).map(
    ([key, value]) => `${key}: ${JSON.stringify(replaced[key])} → ${JSON.stringify(value)}`,
  )
}

export function conclusionLines(tuning: Tuning, goal: Goal, written: Written | undefined, locale: Locale): string[] {
  const { needySteps } = tuning.present.heldBack ?? tuning.present.searched
  const doubt = say(
    locale,
    `Only ${needySteps} of the steps that were judged needed an earlier result, so the figures for starved steps are weak.`,
    `用于评判的步骤中只有 ${needySteps} 步用到了之前的结果，信息缺失的步骤的数字不太可靠。`,
  )
  return [...(needySteps < FEW_NEEDY_STEPS ? [doubt] : []), ...verdictLines(tuning, goal, written, locale)]
}

export function tuningText(tuning: Tuning, goal: Goal, written: Written | undefined, locale: Locale): string {
  const blocks = [changeLines(tuning), conclusionLines(tuning, goal, written, locale), [caveat(locale)]]
  return [
    ...switchedOffIn(tuning.faults, locale),
    tradeOffChart(tuning, goal, locale),
    formatTable(tuningRows(tuning, locale), 2),
    ...blocks.filter(lines => lines.length > 0).map(lines => `${lines.join('\n')}\n`),
  ].join('\n')
}
