import { messageOf } from '../../core/errors.js'
import type { SessionSnapshot } from '../../core/ledger/snapshot.js'
import { type Locale, say } from '../../core/locale.js'
import { type Policy, rewritesEntries } from '../../core/policy/policy.js'
import { mirrorTo } from '../../sinks/mirror.js'
import { anchorCommand } from '../anchors/tool.js'
import type { AgentGuard } from './agent-guard.js'
import type { DshAgent, DshCommand } from './host.js'

type Answer = { readonly ok: boolean; readonly text: string }

/** Without `input`, the web UI would send `/name args` to the model as chat. */
function command(
  name: string,
  description: string,
  hint: string,
  run: (agent: DshAgent, line: string) => Promise<Answer>,
): DshCommand {
  return {
    name,
    description,
    input: { hint },
    async handler({ agent, rawInput }): ReturnType<DshCommand['handler']> {
      const { ok, text } = await run(agent, rawInput).catch((error: unknown) => ({ ok: false, text: messageOf(error) }))
      return { kind: ok ? 'success' : 'error', text }
    },
  }
}

export function commandsFor(guardOf: (agent: DshAgent) => AgentGuard): DshCommand[] {
  const anchor = command(
    'anchor',
    '前提锚点清单 / The list of premise anchors',
    '[--workspace] list | add TEXT | remove TEXT',
    async (agent, line) => {
      const guard = guardOf(agent)
      const { runtime, workspace } = await guard.engine
      return anchorCommand(line, { anchorsFile: runtime.policy.anchorsFile, workspace, locale: await guard.locale() })
    },
  )
  const density = command(
    'density',
    '密度：节省情况或镜像 / Density: savings, or the mirror',
    'status | mirror',
    async (agent, line) => {
      const guard = guardOf(agent)
      const [{ policy }, locale] = [(await guard.engine).runtime, await guard.locale()]
      const action = line.trim() || 'status'
      if (action === 'status') return { ok: true, text: status(await (await guard.session).snapshot(), policy, locale) }
      if (action !== 'mirror')
        return {
          ok: false,
          text: say(locale, 'Use /density status or /density mirror.', '请用 /density status 或 /density mirror。'),
        }
      if (!guard.lastRequest)
        return {
          ok: false,
          text: say(locale, 'There is nothing to mirror before the next request.', '下一次请求之后才有可镜像的内容。'),
        }
      const stem = mirrorTo(policy.mirrorDir)(agent.id, guard.lastRequest)
      return { ok: true, text: `${stem}.actual.txt · ${stem}.raw.txt` }
    },
  )
  return [anchor, density]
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
