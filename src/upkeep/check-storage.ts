import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Assembly } from '../compose.js'
import { wordsOf } from '../core/base/errors.js'
import type { Words } from '../core/base/locale.js'
import type { Storage } from '../core/contract/storage.js'
import { writePrivately } from '../files/private-files.js'
import { type Finding, ok, problem } from '../hosts/setup/finding.js'
import { eventsFolder } from '../storage.js'
import { checkBounds } from './check-bounds.js'
import { filesIn, ownFolders, staleDrafts } from './files.js'
import { inventoryOf } from './inventory.js'

export const STORAGE: Words = { en: 'storage', zh: '存储' }
const PROBE_BYTES = 64 * 1024
const FREE_SPACE: Words = {
  en: 'Free some space; `density-guard gc` may help.',
  zh: '请腾出一些空间；可以试试 `density-guard gc`。',
}
const CAUSES: Record<string, readonly [cause: Words, fix: Words]> = {
  ENOSPC: [{ en: 'the disk is full', zh: '磁盘已满' }, FREE_SPACE],
  EDQUOT: [{ en: 'the disk quota is used up', zh: '磁盘配额已用完' }, FREE_SPACE],
  EROFS: [
    { en: 'it is read-only', zh: '它是只读的' },
    { en: 'Point DENSITY_HOME to a folder that can be written.', zh: '请把 DENSITY_HOME 指向一个可写的目录。' },
  ],
  EACCES: [
    { en: 'it is read-only for this user', zh: '当前用户没有写权限' },
    {
      en: 'Mend its permissions, or point DENSITY_HOME to another folder.',
      zh: '请修正它的权限，或把 DENSITY_HOME 指向别的目录。',
    },
  ],
}

function ifAny(names: readonly string[], status: Finding['status'], what: Words, fix: Words): Finding[] {
  if (names.length === 0) return []
  const [some, more] = [names.slice(0, 3), names.length - 3]
  const en = `${what.en}: ${some.join(', ')}${more > 0 ? `, and ${more} more` : ''}`
  const zh = `${what.zh}：${some.join('、')}${more > 0 ? `，另有 ${more} 个` : ''}`
  return [{ part: STORAGE, status, text: { en, zh }, fix }]
}

export async function checkStorage(engine: Assembly, storage: Storage): Promise<Finding[]> {
  const [{ policy }, { archive }] = [engine.runtime, storage]
  const files = policy.store === 'files' ? checkFiles(engine) : []
  const sessions = await inventoryOf(storage)
  const texts = { found: [] as string[], missing: [] as string[], damaged: [] as string[], erased: [] as string[] }
  for (const id of new Set(sessions.flatMap(({ cites }) => [...cites]))) {
    const held = await archive.get(id)
    if (held.status !== 'missing' || !held.dropped) texts[held.status].push(id)
  }
  const mends = {
    en: 'A host that still has the original stores it again. Otherwise restore it from a backup, or `density-guard forget` it.',
    zh: '宿主手里还有原文的话，会重新保存。否则请从备份恢复，或用 `density-guard forget` 抹除。',
  }
  const findings = [
    ...files,
    ...ifAny(
      sessions.filter(({ damaged }) => damaged > 0).map(({ id }) => id),
      'note',
      { en: 'damaged records are passed over in the logs of', zh: '这些会话的日志里有损坏的记录，已跳过' },
      {
        en: 'The sessions still open. What those records decided is decided anew.',
        zh: '会话仍能打开。那些记录里的决定会重新做出。',
      },
    ),
    ...ifAny(
      sessions.filter(({ later }) => later > 0).map(({ id }) => id),
      'note',
      {
        en: 'events of a later release are kept, but not used, in the logs of',
        zh: '这些会话的日志里有更新版本写下的事件，已保留但不使用',
      },
      {
        en: 'Upgrade density-guard here before you go on with those sessions.',
        zh: '继续这些会话之前，请先升级这里的 density-guard。',
      },
    ),
    ...ifAny(texts.missing, 'problem', { en: 'texts are missing from the archive', zh: '归档中缺少这些文本' }, mends),
    ...ifAny(texts.damaged, 'problem', { en: 'texts in the archive are corrupt', zh: '归档中的这些文本已损坏' }, mends),
  ]
  const isSound = !findings.some(({ status }) => status === 'problem')
  return [
    ...(isSound
      ? [
          ok(STORAGE, {
            en: `${sessions.length} session(s) open, and the ${texts.found.length} text(s) that they cite are whole`,
            zh:
              sessions.length === 0
                ? '还没有会话，存储可以正常使用'
                : `${sessions.length} 个会话都能打开，它们引用的 ${texts.found.length} 份文本完好`,
          }),
        ]
      : []),
    ...findings,
    ...checkBounds(engine, sessions, await archive.list()),
  ]
}

function checkFiles(engine: Assembly): Finding[] {
  const events = eventsFolder(engine.home)
  const files = ownFolders(engine).flatMap(filesIn)
  const torn = filesIn(events).filter(({ path, stats }) => stats.size > 0 && readFileSync(path).at(-1) !== 0x0a)
  const open = process.platform === 'win32' ? [] : files.filter(({ stats }) => (stats.mode & 0o077) !== 0)
  const pathsOf = (some: typeof files): string[] => some.map(({ path }) => path)
  return [
    ...[events, engine.runtime.policy.archiveDir].flatMap(checkWritable),
    ...ifAny(
      pathsOf(torn),
      'note',
      { en: 'a crash tore the last line of', zh: '这些文件的最后一行因崩溃而残缺' },
      {
        en: 'Nothing is needed: no reply rested on that line, and the next write steps over it.',
        zh: '无需处理：没有任何回复依赖那一行，下次写入会跳过它。',
      },
    ),
    ...ifAny(
      pathsOf(staleDrafts(files, Date.now())),
      'note',
      { en: 'a killed process left stale drafts', zh: '被终止的进程留下了临时文件' },
      {
        en: 'They block nothing. `density-guard gc` removes them.',
        zh: '它们不妨碍使用。`density-guard gc` 会删除它们。',
      },
    ),
    ...ifAny(
      pathsOf(open),
      'problem',
      { en: 'other users can read', zh: '其他用户可以读取' },
      { en: 'Run `chmod -R go=` on the folder.', zh: '请对该目录运行 `chmod -R go=`。' },
    ),
  ]
}

function checkWritable(folder: string): Finding[] {
  const path = join(folder, '.doctor')
  try {
    writePrivately(path, Buffer.alloc(PROBE_BYTES), () => undefined)
    return []
  } catch (error) {
    const [cause, fix] = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? [
      wordsOf(error),
      {
        en: 'Mend that, or point DENSITY_HOME to another folder.',
        zh: '请修正这个问题，或把 DENSITY_HOME 指向别的目录。',
      },
    ]
    return [
      problem(
        STORAGE,
        {
          en: `cannot write to ${folder}: ${cause.en}. Until then results pass unchanged.`,
          zh: `无法写入 ${folder}：${cause.zh}。解决之前，结果都原样通过。`,
        },
        fix,
      ),
    ]
  }
}
