import { Argument, type Command } from 'commander'
import type { Assembly } from '../../compose.js'
import { InputError, inputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import type { CommandAnswer } from '../../core/contract/host-session.js'
import { answerAsText, listsMeant } from '../../core/premises/anchor-tool.js'
import { isCarriedAction } from '../../core/premises/carried-command.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, tell } from '../io.js'

interface Flags extends PolicyFlags {
  readonly workspace?: boolean
  readonly session?: string
}

export function addAnchor(program: Command): void {
  withConfigFlags(program.command('anchor'))
    .description('keep the list of premises that must survive a compaction, and see what a session carries')
    .addArgument(new Argument('[action]').choices(['list', 'add', 'remove', 'carried', 'drop', 'pin']).default('list'))
    .argument('[text...]', "the anchor, or a carried line's number or words")
    .option('-w, --workspace', "this workspace's list alone (default: add to the default list, and see both)")
    .option('--session <id>', 'for carried, drop and pin (default: the newest session that carries words)')
    .action(async (action: string, words: string[], flags: Flags) => {
      await withEngine(flags, async engine => {
        const [{ runtime }, content] = [engine, words.join(' ')]
        const onLists = (): Promise<CommandAnswer> =>
          answerAsText(
            { action, content },
            () => listsMeant(runtime, flags.workspace === true),
            terminalLocale(runtime.policy),
          )
        const { ok, text } = isCarriedAction(action)
          ? await engine.session(await carrier(engine, flags.session)).command('anchor', `${action} ${content}`)
          : await onLists()
        if (!ok) throw new InputError(text)
        print(`${text}\n`)
        const path = action === 'add' && listsMeant(runtime, flags.workspace === true).path
        if (path) tell(say(terminalLocale(runtime.policy), `The list is ${path}`, `清单位于 ${path}`))
      })
    })
}

async function carrier({ runtime: { store }, userLocale }: Assembly, name: string | undefined): Promise<string> {
  const all = await store.sessions()
  const named = name === undefined ? all : sessionsCalled(name, all)
  if (name !== undefined && named.length === 0)
    throw inputError({
      en: `there is no session "${name}"; "stats" lists them`,
      zh: `没有会话 "${name}"；"stats" 可列出所有会话`,
    })
  for (const id of named) {
    if (!(await store.read(id, 0)).events.some(({ type }) => type === 'words-carried')) continue
    if (name === undefined) tell(say(userLocale(), `session ${id}`, `会话 ${id}`))
    return id
  }
  if (name !== undefined) return named[0] as string
  throw inputError({
    en: 'no session carries words yet: that starts with its first compaction',
    zh: '还没有会话携带原话：第一次压缩之后才会有',
  })
}
