import { type Locale, say } from '../../core/base/locale.js'
import { MARKER_SOURCE } from '../../core/base/marker.js'
import type { Transcript } from '../../formats/transcripts/transcript.js'
import { textOf } from '../../formats/wire.js'
import { describePremise } from '../../sinks/warnings.js'
import { formatPercent, percent } from '../table.js'
import { type Otherwise, savingsOf, termsNote } from './otherwise.js'
import type { SessionReplay } from './replay.js'

export interface SessionReport extends SessionReplay {
  readonly file: string
  readonly format: string
  readonly skippedLines: number
  /** Percent. Both may be negative. */
  readonly tokensSaved: number | null
  readonly billSaved: number | null
  readonly starvedSteps: number
  readonly otherwise?: Otherwise
  /** The recording holds our rewrites in place of the originals. */
  readonly wasGuarded?: true
}

export interface ReplayReport {
  readonly tokenizer: 'o200k_base'
  readonly sessions: readonly SessionReport[]
  /** Files in a folder that are no transcripts. */
  readonly unreadable: readonly { readonly file: string; readonly cause: string }[]
  readonly total: {
    readonly requests: number
    /** Percent of all tokens, and of the whole bill. */
    readonly tokensSaved: number | null
    readonly billSaved: number | null
    readonly worstBill: number | null
    readonly starvedSteps: number
    readonly needySteps: number
    /** Percent of the gross saving, by strategy. */
    readonly shares: Readonly<Record<string, number | null>>
  }
}

const STARTS_WITH_MARKER = new RegExp(`^${MARKER_SOURCE}`)

const isOurRewrite = (step: Transcript['steps'][number]): boolean =>
  'message' in step && step.message.role === 'tool' && STARTS_WITH_MARKER.test(textOf(step.message.content))

export function sessionReport(
  file: string,
  { format, skippedLines, steps }: Transcript,
  replay: SessionReplay,
  otherwise?: Otherwise,
): SessionReport {
  return {
    file,
    format,
    skippedLines,
    ...savingsOf(replay),
    starvedSteps: replay.steps.filter(step => step.starved).length,
    ...(otherwise && { otherwise }),
    ...(steps.some(isOurRewrite) && { wasGuarded: true }),
    ...replay,
  }
}

export function reportOf(sessions: readonly SessionReport[], unreadable: ReplayReport['unreadable']): ReplayReport {
  const sum = (pick: (session: SessionReport) => number): number =>
    sessions.reduce((total, session) => total + pick(session), 0)
  const saved = (what: 'tokens' | 'bill'): number | null =>
    percent(
      sum(s => s[what].before - s[what].after),
      sum(s => s[what].before),
    )
  const strategies = [...new Set(sessions.flatMap(session => Object.keys(session.savedBy)))]
  const savings = strategies
    .map((name): [string, number] => [name, sum(s => s.savedBy[name] ?? 0)])
    .sort((a, b) => b[1] - a[1])
  const gross = savings.reduce((total, [, tokens]) => total + tokens, 0)
  const bills = sessions.flatMap(session => session.billSaved ?? [])
  const total = {
    requests: sum(s => s.steps.length),
    tokensSaved: saved('tokens'),
    billSaved: saved('bill'),
    worstBill: bills.length > 0 ? Math.min(...bills) : null,
    starvedSteps: sum(s => s.starvedSteps),
    needySteps: sum(s => s.needySteps),
    shares: Object.fromEntries(savings.map(([name, tokens]) => [name, percent(tokens, gross)])),
  }
  return { tokenizer: 'o200k_base', sessions, unreadable, total }
}

/** The header, a row for each session, and the total. */
export function reportRows({ sessions, total }: ReplayReport, locale: Locale): string[][] {
  const header = say(
    locale,
    'file|format|requests|tokens saved|bill saved|starved steps|skipped lines',
    '文件|格式|请求数|token 节省|费用节省|信息缺失的步骤|跳过的行',
  )
  const figures = (row: SessionReport | ReplayReport['total']): string[] => [
    formatPercent(row.tokensSaved),
    formatPercent(row.billSaved),
    `${row.starvedSteps}/${row.needySteps}`,
  ]
  return [
    header.split('|'),
    ...sessions.map(session => [
      session.file,
      session.format,
      String(session.steps.length),
      ...figures(session),
      String(session.skippedLines),
    ]),
    [say(locale, 'total', '合计'), '', String(total.requests), ...figures(total), ''],
  ]
}

function lossesIn({ file, compactions }: SessionReport, locale: Locale): string[] {
  return compactions.flatMap(({ beforeStep, lost }) => [
    say(
      locale,
      `${file}: the compaction before step ${beforeStep} lost ${lost.length} premise(s)`,
      `${file}：第 ${beforeStep} 步之前的压缩丢失了 ${lost.length} 条前提`,
    ),
    ...lost.map(premise => `- ${describePremise(premise, locale)}`),
  ])
}

export function reportNotes({ total, sessions }: ReplayReport, locale: Locale): string[] {
  const shares = Object.entries(total.shares).map(([name, share]) => `${name} ${formatPercent(share)}`)
  return [
    ...sessions.flatMap(({ file, signer, otherwise }) => {
      const note = termsNote(signer, otherwise, locale)
      return note ? `${file}: ${note}` : []
    }),
    ...sessions
      .filter(({ wasGuarded }) => wasGuarded)
      .map(({ file }) =>
        say(
          locale,
          `${file}: it was recorded with Density Guard on, so its savings are made already. \`density-guard stats\` has them.`,
          `${file}：录制时已启用 Density Guard，能省的已经省了。实际节省见 \`density-guard stats\`。`,
        ),
      ),
    ...sessions.flatMap(session => lossesIn(session, locale)),
    ...(shares.length > 0
      ? [say(locale, 'Share of the saving (estimated): ', '各策略的节省占比（估算）：') + shares.join(', ')]
      : []),
    caveat(locale),
  ]
}

export function caveat(locale: Locale): string {
  return say(
    locale,
    'This is a replay: the recorded agent does not react to what was hidden, so it says nothing about task success. A step is starved if its call used something that was no longer in sight; each is billed as one recall.',
    '这是回放：录制下来的 agent 不会对被隐藏的内容作出反应，因此不能说明任务成功率。若某一步的调用用到了已不在视野内的内容，即记为信息缺失，并按一次取回计费。',
  )
}
