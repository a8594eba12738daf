import { messageOf } from '../../core/base/errors.js'
import type { HostSession } from '../../core/contract/host-session.js'
import type { DshAgent, DshCommand } from './host.js'

const COMMANDS = [
  ['anchor', '前提锚点清单 / The list of premise anchors', '[--workspace] list | add TEXT | remove TEXT'],
  ['density', '密度：节省情况或镜像 / Density: savings, or the mirror', 'status | mirror'],
] as const

export function commandsFor(sessionOf: (agent: DshAgent) => Promise<HostSession>): DshCommand[] {
  return COMMANDS.map(([name, description, hint]) => ({
    name,
    description,
    // Without it, the web UI would send `/name args` to the model as chat.
    input: { hint },
    async handler({ agent, rawInput }): ReturnType<DshCommand['handler']> {
      try {
        const { ok, text } = await (await sessionOf(agent)).command(name, rawInput)
        return { kind: ok ? 'success' : 'error', text }
      } catch (error) {
        return { kind: 'error', text: messageOf(error) }
      }
    },
  }))
}
