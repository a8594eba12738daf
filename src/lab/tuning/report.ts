import { type Locale, say } from '../../core/base/locale.js'
import type { Settings } from '../../core/contract/settings.js'
import type { Strategy } from '../../core/contract/strategies/strategy.js'
import { caveat } from '../replay/report.js'
import { formatPercent, formatTable } from '../table.js'
import { tradeOffChart } from './chart.js'
import type { PolicyEdit } from './policy-text.js'
import type { Goal, Score } from './search.js'
import type { Tuning } from './tune.js'

/** With fewer, one starved step moves the figure by more than two points. */
const FEW_NEEDY_STEPS = 50

/** The winner's changes, and the flags under which it won. */
export function tunedEdits(
  { winner, replaced }: Tuning,
  flags: Settings,
  strategies: readonly Strategy[],
): PolicyEdit[] {
  const given = Object.entries(flags).filter(
    ([key, value]) => value !== undefined && key !== 'locale' && key !== 'store',
  )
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
  if (cards !== undefined) given.push(['surface', cards])
  return [...given.map(([key, value]) => ({ path: [key], value })), ...changes]
}

export function tunedHeader(
  { searched, heldBack, present, winner }: Tuning,
  { maxStarved }: Goal,
  policy: string,
): string {
  const figures = ({ billSaved, tokensSaved, starved }: Score): string =>
    `bill saved ${formatPercent(billSaved)}, tokens saved ${formatPercent(tokensSaved)}, starved steps ${formatPercent(starved)}`
  return [
    `# Tuned by \`density-guard tune\` on ${searched} sessions, with at most ${maxStarved}% of steps starved. Replays of ${heldBack} others:`,
    `#   before: ${figures(present.heldBack as Score)}`,
    `#   after:  ${figures(winner.heldBack as Score)}`,
    '',
    '',
  ].join(policy.includes('\r') ? '\r\n' : '\n')
}

function verdictOf({ verdict, winner }: Tuning, { maxStarved }: Goal, written: string | null, locale: Locale): string {
  if (verdict === 'better')
    return say(
      locale,
      `The winner holds on the sessions that were held back. Written to ${written}`,
      `最优策略在留出的会话上同样成立。已写入 ${written}`,
    )
  if (verdict === 'not-confirmed')
    return say(
      locale,
      'Nothing beats the present policy: on the sessions that were held back, the winner of the search gains nothing or passes the limit. Nothing was written.',
      '没有策略胜过当前策略：搜索出的最优策略在留出的会话上没有收益或超出上限。未写入文件。',
    )
  return winner.searched.starved > maxStarved
    ? say(
        locale,
        `No policy that was tried starves at most ${maxStarved}% of steps. Nothing was written.`,
        `试过的策略都无法把缺料步骤控制在 ${maxStarved}% 以内。未写入文件。`,
      )
    : say(locale, 'Nothing beats the present policy. Nothing was written.', '没有策略胜过当前策略。未写入文件。')
}

export function tuningText(tuning: Tuning, goal: Goal, written: string | null, locale: Locale): string {
  const { present, winner, replaced } = tuning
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
    '会话|策略|费用节省|token 节省|缺料步骤',
  )
  const changes = Object.entries(winner.changes).map(
    ([key, value]) => `${key}: ${JSON.stringify(replaced[key])} → ${JSON.stringify(value)}\n`,
  )
  const { needySteps } = present.heldBack ?? present.searched
  const doubt = say(
    locale,
    `Only ${needySteps} steps there needed an earlier result, so the figures for starved steps are weak.\n`,
    `其中只有 ${needySteps} 步用到了之前的结果，缺料步骤的数字不太可靠。\n`,
  )
  return [
    tradeOffChart(tuning, goal, locale),
    formatTable([header.split('|'), ...rows], 2),
    ...(changes.length > 0 ? [changes.join('')] : []),
    `${needySteps < FEW_NEEDY_STEPS ? doubt : ''}${verdictOf(tuning, goal, written, locale)}\n`,
    `${caveat(locale)}\n`,
  ].join('\n')
}
