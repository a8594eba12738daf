// The entry of a bundle that `cached-bundle.ts` runs.
import { addClaudeCodeHook } from './commands/claude-code-hook.js'
import { runProgram } from './program.js'

export const finished: Promise<boolean> = runProgram([addClaudeCodeHook])
