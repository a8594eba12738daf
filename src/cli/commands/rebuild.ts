import type { Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

export function addRebuild(program: Command): void {
  withConfigFlags(program.command('rebuild'))
    .description('make the ledgers and metrics again from the event store')
    .argument('[session]', 'one session (default: all)')
    .action(async (only: string | undefined, flags: PolicyFlags) => {
      await withEngine(flags, async ({ runtime, rebuild }) => {
        const sessions = (await runtime.store.sessions()).filter(id => only === undefined || id === only)
        if (only !== undefined && sessions.length === 0) throw new InputError(`there is no session "${only}"`)
        for (const session of sessions) await rebuild(session)
        print(
          say(
            terminalLocale(runtime.policy),
            `rebuilt ${sessions.length} session(s)\n`,
            `已重建 ${sessions.length} 个会话\n`,
          ),
        )
      })
    })
}
