import { addCompress } from '../commands/compress.js'
import { runProgram } from '../program.js'

await runProgram([addCompress])
