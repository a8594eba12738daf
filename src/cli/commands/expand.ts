import type { Command } from 'commander'
import { expand } from '../../core/content/codecs/lossless-form.js'
import { decodeText } from '../../files/saved-text.js'
import { print, readInput } from '../io.js'

export function addExpand(program: Command): void {
  program
    .command('expand')
    .description('decode a lossless rewrite from its text alone')
    .argument('[file]', 'the rewrite (default: standard input)')
    .action(async (file: string | undefined) => print(expand(decodeText(await readInput(file), file ?? 'the input'))))
}
