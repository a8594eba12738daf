import { type Locale, say } from '../../core/base/locale.js'
import { formatPercent } from '../table.js'
import type { Goal, Score } from './search.js'
import type { FailedTest, Tuning } from './tune.js'

/** A file that was written, and the place at which hosts would read it. */
export interface Written {
  readonly path: string
  readonly inForceAt: string
}

function failureText({ test, on, presentToo }: FailedTest, tuning: Tuning, goal: Goal, locale: Locale): string {
  const [winner, present] = [tuning.winner[on] as Score, tuning.present[on] as Score]
  const where =
    on === 'searched'
      ? say(locale, 'On the searched sessions', '在用于搜索的会话上')
      : say(locale, 'On the sessions that were held back', '在留出的会话上')
  const [ours, theirs] = [winner, present].map(score =>
    formatPercent(test === 'gain' ? score[goal.saving] : score.starved),
  )
  if (test === 'gain')
    return say(
      locale,
      `${where}, nothing beats the present policy: the winner saves ${ours}, against ${theirs}.`,
      `${where}，没有策略胜过当前策略：最优策略节省 ${ours}，当前为 ${theirs}。`,
    )
  const over = say(
    locale,
    `${where}, the winner starves ${ours} of the needy steps, which is over the limit of ${goal.maxStarved}%.`,
    `${where}，最优策略的信息缺失的步骤占 ${ours}，超过 ${goal.maxStarved}% 的上限。`,
  )
  const too = say(
    locale,
    ` The present policy fails that test too, with ${theirs}. --max-starved sets the limit.`,
    `当前策略同样超限（${theirs}）。上限由 --max-starved 设置。`,
  )
  return presentToo ? over + too : over
}

function writtenText({ path, inForceAt }: Written, locale: Locale): string {
  return path === inForceAt
    ? say(
        locale,
        `Written to ${path}. It is in force from now on: running hosts take it up at their next decision.`,
        `已写入 ${path}。它即刻生效：运行中的宿主会在下一次决定时采用。`,
      )
    : say(
        locale,
        `Written to ${path}. It has no effect until you move it to ${inForceAt}, or pass it as --config.`,
        `已写入 ${path}。把它移到 ${inForceAt}，或用 --config 指定它之后才会生效。`,
      )
}

export function verdictLines(tuning: Tuning, goal: Goal, written: Written | undefined, locale: Locale): string[] {
  const { failed, winner, present, searched } = tuning
  const signed = say(
    locale,
    `In ${present.searched.signed} of the ${searched} searched sessions the model signs its thinking, so no option of history edits changes them.`,
    `${searched} 个用于搜索的会话中，有 ${present.searched.signed} 个的模型会对思考内容签名，裁剪旧结果的选项对它们不起作用。`,
  )
  const holds = say(locale, 'The winner holds on the sessions that were held back.', '最优策略在留出的会话上同样成立。')
  const hint =
    Object.keys(winner.changes).length > 0
      ? say(locale, ' --always writes the winner all the same.', '加 --always 仍可写出最优策略。')
      : ''
  const untried = tuning.untried.map(key => key.replace(/^strategies\.|options\./g, '')).join(', ')
  const cutShort = say(locale, `More --trials would also try: ${untried}.`, `增加 --trials 还可以尝试：${untried}。`)
  return [
    ...(untried ? [cutShort] : []),
    ...(present.searched.signed > 0 ? [signed] : []),
    ...(failed.length > 0 ? failed.map(test => failureText(test, tuning, goal, locale)) : [holds]),
    written ? writtenText(written, locale) : say(locale, 'Nothing was written.', '未写入文件。') + hint,
  ]
}
