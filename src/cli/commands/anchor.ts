import { Argument, type Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import type { AnchorList } from '../../core/contract/anchor-list.js'
import { answerAsText } from '../../core/premises/anchor-tool.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

export function addAnchor(program: Command): void {
  withConfigFlags(program.command('anchor'))
    .description('keep the list of premises that must survive a compaction')
    .addArgument(new Argument('[action]').choices(['list', 'add', 'remove']).default('list'))
    .argument('[text...]', 'the anchor, as the conversation words it')
    .option('-w, --workspace', "this workspace's list, instead of the default one")
    .action(async (action: string, words: string[], flags: PolicyFlags & { workspace?: boolean }) => {
      await withEngine(flags, async ({ runtime }) => {
        const list = (): AnchorList => runtime.anchorList(flags.workspace ? 'workspace' : 'default')
        const { ok, text } = await answerAsText(
          { action, content: words.join(' ') },
          list,
          terminalLocale(runtime.policy),
        )
        if (!ok) throw new InputError(text)
        print(`${text}\n`)
      })
    })
}
