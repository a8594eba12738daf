import { Command, CommanderError } from 'commander'
import { InputError, messageOf } from '../core/base/errors.js'
import { packageVersion } from '../files/package-root.js'
import { tell } from './io.js'

const BAD_USAGE_OR_INPUT = 2

export type AddCommand = (program: Command) => void

export async function runProgram(commands: readonly AddCommand[]): Promise<void> {
  const program = new Command('density-guard')
    .description('Compresses the tool results of LLM agents without losing answers.')
    .version(packageVersion())
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
  for (const add of commands) add(program)

  // A reader such as `head` may close the pipe early. That is its choice, not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return
    tell(`density-guard: cannot write the output: ${error.message}`)
    process.exitCode = 1
  })

  try {
    await program.parseAsync()
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT
    } else {
      tell(`density-guard: ${messageOf(error)}`)
      process.exitCode = error instanceof InputError ? BAD_USAGE_OR_INPUT : 1
    }
  }
}
