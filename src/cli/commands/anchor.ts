import { Argument, type Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { answerAsText } from '../../hosts/anchors/tool.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

export function addAnchor(program: Command): void {
  withConfigFlags(program.command('anchor'))
    .description('keep the list of premises that must survive a compaction')
    .addArgument(new Argument('[action]').choices(['list', 'add', 'remove']).default('list'))
    .argument('[text...]', 'the anchor, as the conversation words it')
    .option('-w, --workspace', "this workspace's list, instead of the default one")
    .action(async (action: string, words: string[], flags: PolicyFlags & { workspace?: boolean }) => {
      await withEngine(flags, async ({ runtime: { policy }, workspace }) => {
        const place = {
          scope: flags.workspace ? 'workspace' : 'default',
          anchorsFile: policy.anchorsFile,
          workspace,
          locale: terminalLocale(policy),
        } as const
        const { ok, text } = await answerAsText({ action, content: words.join(' ') }, place)
        if (!ok) throw new InputError(text)
        print(`${text}\n`)
      })
    })
}
