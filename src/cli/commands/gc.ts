import { rmSync } from 'node:fs'
import type { Command } from 'commander'
import { say } from '../../core/base/locale.js'
import { type Bounds, isBounded } from '../../core/contract/bounds.js'
import { openStorage } from '../../storage.js'
import { MIB, planCollection, type Quota, quotaOf } from '../../upkeep/collect.js'
import { filesIn, ownFolders, staleDrafts } from '../../upkeep/files.js'
import { inventoryOf, removeDerivedFiles } from '../../upkeep/inventory.js'
import { collect } from '../../upkeep/sweep.js'
import { numberOption, type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson } from '../io.js'

const [USUAL_DAYS, USUAL_MIB] = [30, 1024]

interface Flags extends PolicyFlags {
  readonly maxAge?: number
  readonly maxSize?: number
  readonly live?: number
  readonly dryRun?: boolean
  readonly json?: boolean
}

export function addGc(program: Command): void {
  withConfigFlags(program.command('gc'))
    .description('remove old sessions and their texts, until the store is within an age and a size')
    .addOption(
      numberOption(
        '--max-age <days>',
        'remove what has not been used for so long (default: maxArchiveDays, or 30 without bounds)',
        undefined,
        36_500,
      ),
    )
    .addOption(
      numberOption(
        '--max-size <MiB>',
        'then remove the oldest, until the rest fits (default: maxArchiveMb, or 1024 without bounds)',
        undefined,
        1e9,
      ),
    )
    .addOption(
      numberOption(
        '--live <hours>',
        'spare what was used within this time, whatever the quota (default: liveHours)',
        undefined,
        876_000,
      ),
    )
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print the report as JSON')
    .action(async ({ dryRun = false, json, ...flags }: Flags) => {
      await withEngine(flags, async engine => {
        const { policy } = engine.runtime
        const storage = await openStorage(policy, engine.home)
        const quota = quotaFor(flags, policy)
        const { texts, ...plan } = dryRun
          ? planCollection(await inventoryOf(storage), await storage.archive.list(), quota)
          : await collect(storage, quota, session => removeDerivedFiles(engine, session))
        const drafts = staleDrafts(ownFolders(engine).flatMap(filesIn), quota.now)
        if (!dryRun) for (const { path } of drafts) rmSync(path, { force: true })
        await storage.release()
        if (json) return printJson({ dryRun, ...plan, texts: texts.map(({ id }) => id), drafts: drafts.length })
        const [locale, count] = [terminalLocale(policy), plan.sessions.length]
        const [freed, left] = [plan.bytesFreed, plan.bytesLeft].map(bytes => (bytes / MIB).toFixed(1))
        const lines = [
          ...(dryRun ? plan.sessions.map(session => JSON.stringify(session)) : []),
          say(
            locale,
            `${dryRun ? 'Would remove' : 'Removed'} ${count} session(s), ${texts.length} text(s) and ${drafts.length} draft(s): ${freed} MiB. ${left} MiB stay, with ${plan.liveSessions} live session(s).`,
            `${dryRun ? '将删除' : '已删除'} ${count} 个会话、${texts.length} 份文本和 ${drafts.length} 个临时文件，共 ${freed} MiB。保留 ${left} MiB，其中有 ${plan.liveSessions} 个活跃会话。`,
          ),
          ...(plan.bytesLeft > quota.maxBytes
            ? [say(locale, 'What is live is more than the quota.', '活跃内容本身已超出配额。')]
            : []),
        ]
        print(`${lines.join('\n')}\n`)
      })
    })
}

/** A flag is stronger than the policy's bound. The policy bounds the archive alone, and any other size counts events too. */
function quotaFor({ maxAge, maxSize, live }: Flags, policy: Bounds): Quota {
  const bounds = isBounded(policy) ? policy : { maxArchiveDays: USUAL_DAYS, maxArchiveMb: USUAL_MIB }
  const chosen = {
    maxArchiveDays: maxAge ?? bounds.maxArchiveDays ?? Infinity,
    maxArchiveMb: maxSize ?? bounds.maxArchiveMb ?? Infinity,
    liveHours: live ?? policy.liveHours,
  }
  return { ...quotaOf(chosen, Date.now()), countsLogs: maxSize !== undefined || policy.maxArchiveMb === undefined }
}
