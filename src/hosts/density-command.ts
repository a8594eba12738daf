import { type Locale, say } from '../core/base/locale.js'
import type { SessionSnapshot } from '../core/contract/ledger.js'
import type { Policy } from '../core/contract/policy.js'
import { rewritesEntries } from '../core/contract/policy.js'
import type { Engine } from '../core/engine.js'
import type { PreparedRequest } from '../core/request/request-made.js'
import { localeAsked } from '../core/state/session-locale.js'
import { writeMirror } from '../sinks/mirror.js'
import { openSession } from './library/session.js'

/** `/density [status | mirror]`, as a person types it. */
export async function densityCommand(
  line: string,
  engine: Engine,
  session: string,
  lastRequest: PreparedRequest | undefined,
): Promise<{ ok: boolean; text: string }> {
  const { policy } = engine.runtime
  const locale = await engine.pipeline.submit(session, localeAsked(policy))
  const action = line.trim() || 'status'
  if (action === 'status')
    return { ok: true, text: status(await openSession(engine, session, {}).snapshot(), policy, locale) }
  if (action !== 'mirror')
    return {
      ok: false,
      text: say(locale, 'Use /density status or /density mirror.', '请用 /density status 或 /density mirror。'),
    }
  if (!lastRequest)
    return {
      ok: false,
      text: say(locale, 'There is nothing to mirror before the next request.', '下一次请求之后才有可镜像的内容。'),
    }
  const { actual, raw } = writeMirror(policy, session, lastRequest)
  return { ok: true, text: `${actual} · ${raw}` }
}

function status({ saved, requests, compactions, failures }: SessionSnapshot, policy: Policy, locale: Locale): string {
  const parts = [
    rewritesEntries(policy)
      ? say(
          locale,
          `${policy.mode}: about ${saved.net} tokens saved, net`,
          `${policy.mode}：净节省约 ${saved.net} token`,
        )
      : say(
          locale,
          `only measuring: about ${saved.wouldSave} tokens would have been saved`,
          `仅测量：开启后约可节省 ${saved.wouldSave} token`,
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
