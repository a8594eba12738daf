import { Command, CommanderError } from 'commander'
import { InputError, wordsOf } from '../core/base/errors.js'
import { packageVersion } from '../files/package-root.js'
import { tell } from './io.js'

export const BAD_USAGE_OR_INPUT = 2

export type AddCommand = (program: Command) => void

/** `setUp` comes before the commands, which copy the program's settings. */
export function programOf(commands: readonly AddCommand[], setUp: (program: Command) => unknown): Command {
  const program = new Command('density-guard')
    .description('Compresses the tool results of LLM agents without losing answers.')
    .version(packageVersion())
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
  setUp(program)
  for (const add of commands) add(program)
  return program
}

const mute = (program: Command): Command => program.configureOutput({ writeOut() {}, writeErr() {} })

/** Resolves with `false` if the arguments call for help or a usage error, which `showUsage` then shows. */
export async function runProgram(commands: readonly AddCommand[]): Promise<boolean> {
  // A reader such as `head` may close the pipe early. That is its choice, not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return
    tell(`density-guard: cannot write the output: ${error.message}`)
    process.exitCode = 1
  })

  try {
    await programOf(commands, mute).parseAsync()
  } catch (error) {
    if (error instanceof CommanderError) return false
    // The language may be in a file, so it is looked up only once there is something to say.
    tell(`density-guard: ${wordsOf(error)[await (await import('./locale.js')).commandLocale()]}`)
    process.exitCode = error instanceof InputError ? BAD_USAGE_OR_INPUT : 1
  }
  return true
}
