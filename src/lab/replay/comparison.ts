import { type Locale, say } from '../../core/base/locale.js'
import { formatPercent } from '../table.js'
import type { ReplayReport, SessionReport } from './report.js'
import { switchedOffIn } from './switched-off.js'

/** The header, a row for each session, the total and the worst session. */
export function comparisonRows([a, b]: readonly [ReplayReport, ReplayReport], locale: Locale): string[][] {
  type Row = SessionReport | ReplayReport['total']
  const figures = (left: Row, right: Row): string[] => [
    ...(['tokensSaved', 'billSaved'] as const).flatMap(key => [left[key], right[key]].map(formatPercent)),
    ...[left, right].map(row => `${row.starvedSteps}/${row.needySteps}`),
  ]
  const header = say(
    locale,
    'file|tokens saved A|tokens saved B|bill saved A|bill saved B|starved A|starved B',
    '文件|token 节省 A|token 节省 B|费用节省 A|费用节省 B|信息缺失 A|信息缺失 B',
  )
  return [
    header.split('|'),
    ...a.sessions.map((session, nth) => [session.file, ...figures(session, b.sessions[nth] as Row)]),
    [say(locale, 'total', '合计'), ...figures(a.total, b.total)],
    [
      say(locale, 'worst session', '最差会话'),
      '',
      '',
      ...[a, b].map(({ total }) => formatPercent(total.worstBill)),
      '',
      '',
    ],
  ]
}

export function comparisonWarnings(reports: readonly ReplayReport[], locale: Locale): string[] {
  return reports.flatMap(({ sessions }, side) => switchedOffIn(sessions, locale).map(line => `${'AB'[side]}: ${line}`))
}
