import { rmSync } from 'node:fs'
import type { Command } from 'commander'
import { say } from '../../core/base/locale.js'
import { openStorage } from '../../storage.js'
import { planCollection } from '../../upkeep/collect.js'
import { filesIn, ownFolders, staleDrafts } from '../../upkeep/files.js'
import { inventoryOf, removeDerivedFiles } from '../../upkeep/inventory.js'
import { numberOption, type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson } from '../io.js'

const [HOUR_MS, MIB] = [3_600_000, 1024 * 1024]

interface Flags extends PolicyFlags {
  readonly maxAge: number
  readonly maxSize: number
  readonly live: number
  readonly dryRun?: boolean
  readonly json?: boolean
}

export function addGc(program: Command): void {
  withConfigFlags(program.command('gc'))
    .description('remove old sessions and their texts, until the store is within an age and a size')
    .addOption(numberOption('--max-age <days>', 'remove what has not been used for so long', 30, 36_500))
    .addOption(numberOption('--max-size <MiB>', 'then remove the oldest, until the rest fits', 1024, 1e9))
    .addOption(numberOption('--live <hours>', 'spare what was used within this time, whatever the quota', 24, 876_000))
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print the report as JSON')
    .action(async ({ maxAge, maxSize, live, dryRun = false, json, ...flags }: Flags) => {
      await withEngine(flags, async engine => {
        const { policy } = engine.runtime
        const storage = await openStorage(policy, engine.home)
        const { store, archive, release } = storage
        const quota = {
          now: Date.now(),
          maxAgeMs: maxAge * 24 * HOUR_MS,
          maxBytes: maxSize * MIB,
          liveMs: live * HOUR_MS,
        }
        const { texts, ...plan } = planCollection(await inventoryOf(storage), await archive.list(), quota)
        const drafts = staleDrafts(ownFolders(engine).flatMap(filesIn), quota.now)
        if (!dryRun) {
          // Sessions first, so that a crash leaves texts that nothing cites, and no marker without its text.
          for (const session of plan.sessions) {
            removeDerivedFiles(engine, session)
            await store.remove(session)
          }
          for (const text of texts) await archive.drop(text)
          for (const { path } of drafts) rmSync(path, { force: true })
        }
        await release()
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
