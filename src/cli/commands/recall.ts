import type { Command } from 'commander'
import { InputError, inputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import type { EventStore } from '../../core/contract/services.js'
import { type Scope, scopeOf } from '../../core/recall/hits.js'
import { anyOriginal, familyOf, holderIn, withTool } from '../../core/recall/originals.js'
import { recallPage } from '../../core/recall/page.js'
import { asksForAll, readRequest } from '../../core/recall/request.js'
import { searchAll } from '../../core/recall/search-all.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, tell } from '../io.js'

const NARROWING = ['lines', 'query', 'pattern', 'context', 'count', 'mode', 'offset', 'maxTokens']

export function addRecall(program: Command): void {
  const command = withConfigFlags(program.command('recall'))
  command
    .description('print a page of the original behind a marker, or search all originals')
    .argument('<marker>', 'such as density-1a2b3c4d, or "all" with --query or --pattern')
    .addOption(command.createOption('--all', 'print every byte and nothing else').conflicts(NARROWING))
    .option('--lines <range>', 'lines and ranges, such as 120-160 or 7-14,16-20')
    .option('--query <text>', 'text to look for, literally and in any case')
    .option('--pattern <regex>', 'a regular expression to look for, in any case')
    .option('--context <lines>', 'lines to show on each side of a match')
    .option('--count', 'print only the number of matches')
    .option('--mode <mode>', '"tail" starts at the end')
    .option('--offset <characters>', 'the nextCursor of the page before')
    .option('--max-tokens <tokens>', 'the size of a page, 256 to 8192')
    .option(
      '--session <name>',
      'with "all": search this session, its ancestors and its subagents (default: every session)',
    )
    .action(async (marker: string, flags: PolicyFlags & { all?: boolean; session?: string }) => {
      await withEngine(flags, async ({ runtime, mending }) => {
        const locale = terminalLocale(runtime.policy)
        const request = readRequest({ ...flags, marker }, locale)
        if (asksForAll(request)) {
          const scope = await scopeNamed(flags.session, runtime.store)
          const searched = mending(async id => holderIn(scope, id))
          return print(`${(await searchAll(scope, request, locale, searched).catch(withFlagNames)).text}\n`)
        }
        if (flags.session !== undefined)
          throw inputError({
            en: '--session goes with "all", and not with a marker',
            zh: '--session 只能与 "all" 同用，不能与标记同用',
          })
        const original = await anyOriginal(marker, locale, mending())
        if (flags.all) return print(original.text)
        const { text, isMiss } = await recallPage(
          await withTool(original, runtime.store),
          request,
          locale,
          runtime,
        ).catch(withFlagNames)
        print(`${text}\n`)
        if (isMiss) tell(say(locale, '"recall all" searches every original.', '"recall all" 可检索全部原文。'))
      })
    })
}

/** The recall tool's errors name its arguments, which are flags here. */
function withFlagNames(error: unknown): never {
  const hint = /(?<=Use |请用 )"query"/
  throw error instanceof InputError && hint.test(error.message)
    ? new InputError(error.message.replace(hint, '--query'))
    : error
}

async function scopeNamed(name: string | undefined, store: EventStore): Promise<Scope> {
  const all = await store.sessions()
  if (name === undefined) return scopeOf(all, store)
  const named = await scopeOf(sessionsCalled(name, all), store)
  if (named.size === 0)
    throw inputError({
      en: `there is no session "${name}"; "density-guard stats" lists them`,
      zh: `没有会话 "${name}"；"density-guard stats" 可列出所有会话`,
    })
  const families = await Promise.all([...named].map(([session, state]) => familyOf({ session, state }, store)))
  return new Map(families.flatMap(family => [...family]))
}
