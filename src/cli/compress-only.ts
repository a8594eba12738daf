// The entry of a bundle that `cached-bundle.ts` runs.
import { addCompress } from './commands/compress.js'
import { runProgram } from './program.js'

export const finished: Promise<boolean> = runProgram([addCompress])
