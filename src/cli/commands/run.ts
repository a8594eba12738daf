import { format } from 'node:util'
import type { Command } from 'commander'
import { messageOf } from '../../core/base/errors.js'
import { numberOption, type PolicyFlags, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { tell } from '../io.js'
import { lastLine } from '../run-report.js'

interface Flags extends PolicyFlags {
  readonly upstream?: string
  readonly contextWindow?: number
}

const MOST_HELD = 20

export function addRun(program: Command): void {
  withPolicyFlags(program.command('run'))
    .description('run Codex or Claude Code once through the proxy, with the recall tool')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'codex or claude, and its arguments')
    .option('--upstream <url>', "the provider's base URL (default: the one that the client is set to)")
    .addOption(
      numberOption('--context-window <tokens>', "the model's (default for Codex: as it knows it)", undefined, 1e9),
    )
    .action(async (command: string[], { upstream, contextWindow, ...flags }: Flags) => {
      const [{ runClient }, { endAs }] = await Promise.all([
        import('../../hosts/run/run.js'),
        import('../../hosts/run/child.js'),
      ])
      // The terminal is the client's while it runs, so all that we or a strategy have to say waits.
      const held = new Set<string>()
      const hold = (message: string): void => void (held.size < MOST_HELD && held.add(message))
      for (const level of ['log', 'info', 'debug', 'warn', 'error'] as const)
        console[level] = (...parts: unknown[]): void => hold(format(...parts))
      const startedAt = Date.now()
      const line = await withEngine(
        flags,
        async engine => {
          // The client has no other way to its model, so a stray error in a strategy must not end the proxy.
          process.on('uncaughtException', error => hold(`the proxy went on after an error: ${messageOf(error)}`))
          const ran = await runClient(engine, command, { upstream, contextWindow, tell: hold })
          endAs(ran.ending)
          return lastLine(ran, engine, startedAt, terminalLocale(engine.policy()))
        },
        {},
        hold,
      )
      for (const message of [...held, line]) tell(`density-guard: ${message}`)
    })
}
