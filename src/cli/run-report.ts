import { messageOf } from '../core/base/errors.js'
import { type Locale, say } from '../core/base/locale.js'
import type { Engine } from '../core/contract/engine.js'
import type { SessionSnapshot } from '../core/contract/ledger.js'
import { causeOf } from '../core/contract/limits.js'
import { rewritesEntries } from '../core/contract/policy.js'
import { snapshotOfWindows } from '../core/state/ledger/snapshot.js'
import { statusOf } from '../core/state/ledger/status.js'
import { windowsOf } from '../core/state/ledger/windows.js'
import type { Ran } from '../hosts/run/run.js'
import { formatPercent } from '../lab/table.js'

/** What one run has saved. Of a session that it resumed, only what happened since `startedAt` counts. */
export async function lastLine(
  { off, sessions }: Ran,
  engine: Engine,
  startedAt: number,
  locale: Locale,
): Promise<string> {
  if (off) return say(locale, `off for this run: ${off}.`, `本次运行未启用：${off}。`)
  if (sessions.length === 0)
    return say(
      locale,
      'nothing saved: no model request came through the proxy. If the client made any, a setting of its administrator names the provider.',
      '没有节省：没有模型请求经过代理。如果客户端发过请求，说明管理员的设置指定了提供方。',
    )
  try {
    const logs = await Promise.all(sessions.map(id => engine.records.read(id, 0)))
    const windows = logs.flatMap(({ events }) =>
      windowsOf(
        '',
        events.filter(({ at }) => at >= startedAt),
      ),
    )
    const total = snapshotOfWindows('', windows)
    const isWriting = rewritesEntries(engine.policy())
    // A chore, such as finding a title, has no results, and needs nothing of us.
    const worked = logs.filter(({ events }) => isWriting && events.some(event => 'bytes' in event))
    const causes = worked.flatMap(({ events }) => statusOf(events, locale)?.off ?? []).map(one => causeOf(one, locale))
    if (total.requests > 0) return [savings(total, isWriting, locale), ...new Set(causes)].join(' · ')
    throw new Error(say(locale, 'no request was recorded', '没有记录到请求'))
  } catch (error) {
    return say(
      locale,
      `no figures for this run: ${messageOf(error)}. Run \`density-guard doctor\`.`,
      `本次运行没有数据：${messageOf(error)}。请运行 \`density-guard doctor\`。`,
    )
  }
}

function savings({ requests, saved, failures }: SessionSnapshot, isWriting: boolean, locale: Locale): string {
  if (!isWriting)
    return say(
      locale,
      `only measuring, as mode or write in the policy says: about ${saved.wouldSave} tokens would have been saved`,
      `按策略中的 mode 或 write 仅测量：开启后约可节省 ${saved.wouldSave} token`,
    )
  const [tokens, bill] = [saved.ratio, saved.billRatio].map(ratio => formatPercent(ratio * 100))
  const { net, entryCount, pruneCount, recallCalls } = saved
  return say(
    locale,
    `${net < 0 ? `cost about ${-net} more` : `saved about ${net}`} input tokens, net (${tokens}; ${bill} of their bill) · requests ${requests}, rewrites ${entryCount}, prunes ${pruneCount}, recalls ${recallCalls}, failures ${failures}`,
    `${net < 0 ? `净多用约 ${-net}` : `净节省约 ${net}`} 个输入 token（${tokens}；输入费用的 ${bill}）· 请求 ${requests}，改写 ${entryCount}，裁剪 ${pruneCount}，取回 ${recallCalls}，故障 ${failures}`,
  )
}
