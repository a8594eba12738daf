import { messageOf } from '../../core/base/errors.js'
import { anchorCommand } from '../anchors/tool.js'
import { densityCommand } from '../density-command.js'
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
      return densityCommand(line, await guard.engine, agent.id, guard.lastRequest)
    },
  )
  return [anchor, density]
}
