import type { Command } from 'commander'
import { anyOriginal, withTool } from '../../core/recall/originals.js'
import { recallPage } from '../../core/recall/page.js'
import { readRequest } from '../../core/recall/request.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

const NARROWING = ['lines', 'query', 'pattern', 'context', 'count', 'mode', 'offset', 'maxTokens']

export function addRecall(program: Command): void {
  const command = withConfigFlags(program.command('recall'))
  command
    .description('print a page of the original behind a marker')
    .argument('<marker>', 'such as density-1a2b3c4d')
    .addOption(command.createOption('--all', 'print every byte and nothing else').conflicts(NARROWING))
    .option('--lines <range>', 'lines and ranges, such as 120-160 or 7-14,16-20')
    .option('--query <text>', 'text to look for, literally and in any case')
    .option('--pattern <regex>', 'a regular expression to look for, in any case')
    .option('--context <lines>', 'lines to show on each side of a match')
    .option('--count', 'print only the number of matches')
    .option('--mode <mode>', '"tail" starts at the end')
    .option('--offset <characters>', 'the nextCursor of the page before')
    .option('--max-tokens <tokens>', 'the size of a page, 256 to 8192')
    .action(async (marker: string, flags: PolicyFlags & { all?: boolean }) => {
      await withEngine(flags, async ({ runtime }) => {
        const locale = terminalLocale(runtime.policy)
        const request = readRequest({ ...flags, marker }, locale)
        const original = await anyOriginal(marker, locale, runtime)
        if (flags.all) return print(original.text)
        print(`${recallPage(await withTool(original, runtime.store), request, locale, runtime.tokens)}\n`)
      })
    })
}
