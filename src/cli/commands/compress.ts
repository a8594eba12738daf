import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { type Command, InvalidArgumentError } from 'commander'
import { InputError, messageOf } from '../../core/base/errors.js'
import { LIMITS } from '../../core/base/limits.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { EntryDecision } from '../../core/contract/events/session.js'
import { isWire } from '../../formats/wire.js'
import { type PolicyFlags, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { explainSkip, fileArguments, refuseOverLimit } from '../file-result.js'
import { print, readInput, tell } from '../io.js'

interface Flags extends PolicyFlags {
  readonly tool?: string
  readonly model?: string
  readonly session?: string
  readonly callId?: string
  readonly args?: object
}

function readId(given: string): string {
  if (given.trim() !== '' && given.length <= LIMITS.sessionIdChars) return given
  throw new InvalidArgumentError(`It must have from 1 to ${LIMITS.sessionIdChars} characters.`)
}

function readArguments(given: string): object {
  let cause = ''
  try {
    const value: unknown = JSON.parse(given)
    if (isWire(value)) return value
  } catch (error) {
    cause = ` ${messageOf(error)}.`
  }
  throw new InvalidArgumentError(`It must be a JSON object, such as {"command":"npm test"}.${cause}`)
}

export function addCompress(program: Command): void {
  withPolicyFlags(program.command('compress'))
    .description('print what the model would get for a tool result, and archive the original')
    .argument('[file]', 'the tool result (default: standard input)')
    .option('--tool <name>', 'the tool that produced it; with a reading tool, the file counts as the one read')
    .option('--model <name>', 'the model that would read it, for the rules')
    .option('--session <id>', 'the conversation that it belongs to, for repeats and the ledger', readId)
    .option('--call-id <id>', "the call's id: in one session, the same id and text get the same answer", readId)
    .option('--args <json>', "the call's arguments, which tell a file that will be edited from data", readArguments)
    .action(async (file: string | undefined, flags: Flags) => {
      const { tool, model, callId, session = `cli-${randomUUID()}`, args = fileArguments(file) } = flags
      if (callId !== undefined && flags.session === undefined) throw new InputError('--call-id needs --session')
      await withEngine(flags, async engine => {
        const bytes = await readInput(file)
        const compressed = isUtf8(bytes)
          ? await engine.session(session).result({ text: bytes.toString(), tool, model, args, callId })
          : undefined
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
