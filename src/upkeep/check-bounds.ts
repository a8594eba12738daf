import type { Assembly } from '../compose.js'
import { inBoth, say, type Words } from '../core/base/locale.js'
import { type Bounds, isBounded } from '../core/contract/bounds.js'
import type { HeldText } from '../core/contract/storage.js'
import { type Finding, ok, problem } from '../hosts/setup/finding.js'
import { failureOf, jobOf, lastSweep } from '../sinks/sweeps.js'
import { MIB, planCollection, quotaOf } from './collect.js'
import type { SessionEntry } from './inventory.js'

const PART: Words = { en: 'archive', zh: '归档' }

const sizeOf = (bytes: number): string =>
  bytes < MIB ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / MIB).toFixed(1)} MiB`

/** The archive's size and its bounds, and whatever keeps it beyond them. */
export function checkBounds(
  { runtime: { policy }, home }: Assembly,
  sessions: readonly SessionEntry[],
  texts: readonly HeldText[],
): Finding[] {
  const [size, bounds] = [sizeOf(texts.reduce((sum, { bytes }) => sum + bytes, 0)), describe(policy)]
  const findings = [
    ok(PART, {
      en: `${size} in ${texts.length} text(s); ${bounds.en}`,
      zh: `${texts.length} 份文本，共 ${size}；${bounds.zh}`,
    }),
  ]
  if (!isBounded(policy)) return findings
  const [quota, last] = [quotaOf(policy, Date.now()), lastSweep(jobOf(policy, home))]
  const { texts: due, bytesFreed, bytesLeft } = planCollection(sessions, texts, quota)
  const failure = last && inBoth(locale => failureOf(last, quota.now, locale) ?? '')
  if (failure?.en)
    findings.push(
      problem(
        PART,
        { en: `the last sweep failed: ${failure.en}`, zh: `上一次清理失败：${failure.zh}` },
        {
          en: 'Mend that. A host tries again within an hour, and `density-guard gc` does so now.',
          zh: '请先修正。宿主会在一小时内重试，也可以立即运行 `density-guard gc`。',
        },
      ),
    )
  if (due.length > 0)
    findings.push({
      part: PART,
      status: 'note',
      text: {
        en: `${sizeOf(bytesFreed)} in ${due.length} text(s) are beyond the bounds`,
        zh: `${due.length} 份文本（${sizeOf(bytesFreed)}）超出了上限`,
      },
      fix: {
        en: 'A host that is in use drops them within an hour, and `density-guard gc` does so now.',
        zh: '正在使用的宿主会在一小时内删除它们，也可以立即运行 `density-guard gc`。',
      },
    })
  if (bytesLeft > quota.maxBytes)
    findings.push({
      part: PART,
      status: 'warning',
      text: {
        en: `live texts keep it over "maxArchiveMb": ${sizeOf(bytesLeft)} belong to sessions used in the last ${policy.liveHours} hour(s), or to their relatives`,
        zh: `活跃文本使它超出 "maxArchiveMb"：有 ${sizeOf(bytesLeft)} 属于最近 ${policy.liveHours} 小时内用过的会话及其关联会话`,
      },
      fix: {
        en: 'They go once those sessions rest. Raise "maxArchiveMb", or lower "liveHours".',
        zh: '这些会话闲置后才会删除。可调高 "maxArchiveMb"，或调低 "liveHours"。',
      },
    })
  return findings
}

function describe({ maxArchiveDays: days, maxArchiveMb: size }: Bounds): Words {
  return inBoth(locale => {
    const set = [
      days === undefined ? [] : say(locale, `${days} day(s)`, `${days} 天`),
      size === undefined ? [] : `${size} MiB`,
    ].flat()
    return set.length > 0
      ? say(locale, `bounded to ${set.join(' and ')}`, `上限为 ${set.join('、')}`)
      : say(
          locale,
          'no bounds ("maxArchiveDays" and "maxArchiveMb" set them)',
          '未设上限（可用 "maxArchiveDays" 和 "maxArchiveMb" 设置）',
        )
  })
}
