import { type Locale, say } from '../../core/base/locale.js'
import type { Policy } from '../../core/contract/policy.js'
import { editsHistory } from '../../core/contract/policy.js'
import { LEAST_DATA } from '../tuning/tune.js'
import type { ReplayReport } from './report.js'

/** In percent of the needy steps: the default limit of `tune`. */
const MANY_STARVED = 5

/** What to try next, by what the report shows. */
export function adviceFor({ total, sessions }: ReplayReport, policy: Policy, locale: Locale): string[] {
  const mayTune = sessions.length >= LEAST_DATA.transcripts && total.requests >= LEAST_DATA.requests
  const [isLoss, isStarving] = [(total.billSaved ?? 0) < 0, total.starvedSteps * 100 > total.needySteps * MANY_STARVED]
  const wasEdited = sessions.some(({ steps }) => steps.some(({ edited }) => edited))
  const all: [applies: boolean, en: string, zh: string][] = [
    [
      isLoss && wasEdited,
      'History edits cost more than they save, in cache misses or starved steps. `--set mode=safe` leaves them out.',
      '裁剪旧结果因缓存失效或信息缺失而得不偿失。`--set mode=safe` 可以不做这些编辑。',
    ],
    [
      isLoss && !wasEdited,
      'The results are too small to pay for the recall tool. `--set recall=lazy` declares it only once it is needed.',
      '结果太小，抵不上取回工具的开销。`--set recall=lazy` 只在需要时才声明它。',
    ],
    [
      isStarving,
      'Many steps starved. `density-guard explain FILE` says for what, and `--set strategies.pruner.options.keep=8` keeps more.',
      '信息缺失的步骤较多。`density-guard explain FILE` 会说明缺了什么；`--set strategies.pruner.options.keep=8` 可多保留一些。',
    ],
    [
      !editsHistory(policy),
      'This policy edits no history. `--set mode=balanced --set write=true` shows what pruning would add.',
      '该策略不编辑历史。`--set mode=balanced --set write=true` 可以看到裁剪还能多省多少。',
    ],
    [
      sessions.some(({ compactions }) => compactions.length > 0),
      'The host compacted. `--context-window N` shows whether pruning would have kept a session under N tokens.',
      '宿主压缩过历史。`--context-window N` 可以看到裁剪能否让会话保持在 N token 以内。',
    ],
    [
      mayTune,
      '`density-guard tune` on these transcripts searches the options, and tests the winner on sessions that it has not seen.',
      '对这些会话记录运行 `density-guard tune` 可以搜索各选项，并在留出的会话上检验最优策略。',
    ],
    [
      !mayTune,
      `With ${LEAST_DATA.transcripts} sessions and ${LEAST_DATA.requests} requests, \`density-guard tune\` can search the options.`,
      `有 ${LEAST_DATA.transcripts} 个会话、${LEAST_DATA.requests} 次请求之后，就可以用 \`density-guard tune\` 搜索各选项。`,
    ],
    [
      !isLoss && !isStarving,
      'To get this saving, install the plugin of your host: `density-guard install --help`.',
      '要得到这份节省，请安装对应宿主的插件：`density-guard install --help`。',
    ],
  ]
  return all.filter(([applies]) => applies).map(([, en, zh]) => say(locale, en, zh))
}
