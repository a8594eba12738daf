import type { Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { type Locale, say } from '../../core/base/locale.js'
import { markerName, readMarkerId } from '../../core/base/marker.js'
import type { EventStore } from '../../core/contract/services.js'
import { matcherOf } from '../../core/recall/search.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { openStorage } from '../../storage.js'
import { type Erasure, planErasure, type Target } from '../../upkeep/forget.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson } from '../io.js'

interface Flags extends PolicyFlags {
  readonly session?: string
  readonly pattern?: string
  readonly dryRun?: boolean
  readonly json?: boolean
}

export function addForget(program: Command): void {
  withConfigFlags(program.command('forget'))
    .description('erase a marker, a session, or all that matches a pattern, for good')
    .argument('[marker]', 'such as density-1a2b3c4d')
    .option('--session <id>', 'a session, as `stats` or a client of the proxy names it')
    .option('--pattern <regex>', 'every text that it matches, in any case')
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print the report as JSON')
    .action(async (marker: string | undefined, flags: Flags) => {
      await withEngine(flags, async engine => {
        const { policy } = engine.runtime
        const locale = terminalLocale(policy)
        const target = await targetOf(marker, flags, engine.runtime.store, locale)
        // What was stored in files before a database was named is still there.
        const storages = await Promise.all(
          [...new Set([policy.store, 'files'])].map(store => openStorage({ ...policy, store }, engine.home)),
        )
        try {
          const plan = await planErasure(target, storages, engine)
          const isGone = 'id' in target && (await engine.runtime.archive.get(target.id)).status === 'erased'
          if ('id' in target && plan.texts.size === 0 && !isGone)
            throw new InputError(`no store has ${markerName(target.id)}`)
          if ('sessions' in target && plan.texts.size + plan.sessions.size === 0)
            throw new InputError(`there is no session "${flags.session}"`)
          for (const step of flags.dryRun ? [] : plan.steps) await step()
          const { steps: _, ...sets } = plan
          const lists = Object.fromEntries(Object.entries(sets).map(([name, set]) => [name, [...set]]))
          if (flags.json) printJson({ dryRun: flags.dryRun === true, ...lists })
          else print(describe(plan, flags.dryRun === true, locale))
        } finally {
          await Promise.all(storages.map(({ release }) => release()))
        }
      })
    })
}

async function targetOf(
  marker: string | undefined,
  { session, pattern }: Flags,
  store: EventStore,
  locale: Locale,
): Promise<Target> {
  if ([marker, session, pattern].filter(given => given !== undefined).length !== 1)
    throw new InputError('give one of a marker, --session and --pattern')
  if (session !== undefined) {
    const called = sessionsCalled(session, await store.sessions())
    if (new Set(called.map(id => id.split('-')[1])).size > 1)
      throw new InputError(
        `several credentials have a session of that name; give one of these ids: ${called.join(' ')}`,
      )
    return { sessions: called.length > 0 ? called : [session] }
  }
  if (pattern !== undefined) {
    const matches = matcherOf(pattern, locale)
    if (matches(''))
      throw new InputError(
        'the pattern matches the empty text, and so would erase everything; "." does that on purpose',
      )
    return { matches }
  }
  const id = readMarkerId(marker as string)
  if (id === undefined) throw new InputError('a marker looks like density-1a2b3c4d; for a session use --session')
  return { id }
}

function describe({ texts, sessions, files, shared, matchingLogs }: Erasure, dryRun: boolean, locale: Locale): string {
  const lines = [
    ...(dryRun ? [...[...texts].map(markerName), ...files] : []),
    say(
      locale,
      `${dryRun ? 'Would erase' : 'Erased'} ${texts.size} text(s), ${sessions.size} session(s) and ${files.size} other file(s).`,
      `${dryRun ? '将抹除' : '已抹除'} ${texts.size} 份文本、${sessions.size} 个会话和 ${files.size} 个其他文件。`,
    ),
    shared.size > 0 &&
      say(
        locale,
        'Other sessions cite these too, so they stay until you forget each: ',
        '以下文本也被其他会话引用，需逐个抹除：',
      ) + [...shared].map(markerName).join(' '),
    matchingLogs.size > 0 &&
      say(
        locale,
        'The logs of these sessions match too, and stay until you forget each: ',
        '以下会话的日志本身也匹配，需逐个抹除：',
      ) + [...matchingLogs].map(id => JSON.stringify(id)).join(' '),
  ]
  return `${lines.filter(Boolean).join('\n')}\n`
}
