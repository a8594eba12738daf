import type { Command } from 'commander'
import { type Locale, say } from '../../core/base/locale.js'
import type { EntryDecision } from '../../core/contract/events/session.js'
import { type PolicyFlags, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { compressFile, explainSkip, refuseOverLimit } from '../file-result.js'
import { print, readInput, tell } from '../io.js'

export function addCompress(program: Command): void {
  withPolicyFlags(program.command('compress'))
    .description('print what the model would get for a tool result, and archive the original')
    .argument('[file]', 'the tool result (default: standard input)')
    .option('--tool <name>', 'the tool that produced it; with a reading tool, the file counts as the one read')
    .option('--model <name>', 'the model that would read it, for the rules')
    .action(async (file: string | undefined, flags: PolicyFlags & { tool?: string; model?: string }) => {
      await withEngine(flags, async engine => {
        const bytes = await readInput(file)
        const compressed = await compressFile(engine, bytes, flags.tool, file, flags.model)
        if (compressed?.decision.type === 'result-passed')
          refuseOverLimit(compressed.decision.reason, compressed.text, file)
        print(compressed?.text ?? bytes)
        const locale = terminalLocale(engine.runtime.policy)
        // On a terminal the result, which ends in no newline, shares the screen with this line.
        const gap = process.stdout.isTTY && process.stderr.isTTY ? '\n' : ''
        tell(gap + (compressed ? describe(compressed.decision, locale) : explainSkip('binary', locale)))
      })
    })
}

function describe(decision: EntryDecision, locale: Locale): string {
  if (decision.type === 'result-passed') return explainSkip(decision.reason, locale)
  const figures = `${decision.strategy}: ${decision.tokens} → ${decision.tokensAfter} ${say(locale, 'tokens (estimated)', 'token（估算）')}`
  if (decision.type === 'result-rewritten') return figures
  return say(
    locale,
    `unchanged, as "mode" or "write" turns rewriting off; with it on, ${figures}`,
    `未改动，因为 "mode" 或 "write" 关闭了改写；开启后 ${figures}`,
  )
}
