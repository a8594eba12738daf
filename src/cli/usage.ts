import type { CommanderError } from 'commander'
import { speakChinese } from './chinese/help.js'
import { commandLocale } from './locale.js'
import { type AddCommand, BAD_USAGE_OR_INPUT, programOf } from './program.js'

/** Parses the arguments again, aloud and in the user's language. They end as before, ahead of any command's action. */
export async function showUsage(commands: readonly AddCommand[]): Promise<void> {
  const program = programOf(commands, (await commandLocale()) === 'zh' ? speakChinese : () => undefined)
  await program.parseAsync().catch(({ exitCode }: CommanderError) => {
    if (exitCode !== 0) process.exitCode = BAD_USAGE_OR_INPUT
  })
}
