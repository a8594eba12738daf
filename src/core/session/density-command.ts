import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import type { CommandAnswer } from '../contract/host-session.js'
import type { SessionSnapshot } from '../contract/ledger.js'
import { statusLines } from '../contract/limits.js'
import type { MirrorSink } from '../contract/mirror.js'
import type { Policy } from '../contract/policy.js'
import { rewritesEntries } from '../contract/policy.js'

export interface DensityActions {
  snapshot(): Promise<SessionSnapshot>
  mirror(): ReturnType<MirrorSink> | undefined
}

/** `/density [status | mirror]`, as a person types it. */
export async function densityCommand(
  line: string,
  { snapshot, mirror }: DensityActions,
  policy: Policy,
  locale: Locale,
): Promise<CommandAnswer> {
  const action = line.trim() || 'status'
  if (action === 'status') {
    const now = await snapshot()
    return {
      ok: true,
      text: [savings(now, policy, locale), ...(now.status ? statusLines(now.status, locale) : [])].join('\n'),
    }
  }
  if (action !== 'mirror')
    return {
      ok: false,
      text: say(locale, 'Use /density status or /density mirror.', '请用 /density status 或 /density mirror。'),
    }
  const files = mirror()
  return files
    ? { ok: true, text: `${files.actual} · ${files.raw}` }
    : {
        ok: false,
        text: say(locale, 'There is nothing to mirror before the next request.', '下一次请求之后才有可镜像的内容。'),
      }
}

function savings({ saved, requests, compactions, failures }: SessionSnapshot, policy: Policy, locale: Locale): string {
  const ofBill = (words: string): string =>
    saved.wouldBillRatio === undefined ? '' : ` (${(saved.wouldBillRatio * 100).toFixed(1)}% ${words})`
  const parts = [
    rewritesEntries(policy)
      ? say(
          locale,
          `${policy.mode}: about ${saved.net} tokens saved, net`,
          `${policy.mode}：净节省约 ${saved.net} token`,
        )
      : say(
          locale,
          `only measuring: about ${saved.wouldSave} tokens would have been saved${ofBill('of the bill')}`,
          `仅测量：开启后约可节省 ${saved.wouldSave} token${ofBill('费用')}`,
        ),
    say(locale, `${requests} requests`, `${requests} 次请求`),
    say(
      locale,
      `${saved.entryCount} rewrites, ${saved.pruneCount} prunes`,
      `改写 ${saved.entryCount}，裁剪 ${saved.pruneCount}`,
    ),
    say(
      locale,
      `${saved.recallCalls} recalls, ${compactions} compactions, ${failures} failures`,
      `取回 ${saved.recallCalls}，压缩 ${compactions}，故障 ${failures}`,
    ),
  ]
  return parts.join(' · ')
}
