import type { LoadedPolicy } from '../../config/load.js'
import { type Locale, say } from '../../core/base/locale.js'
import { adviceFor } from '../replay/advice.js'
import { type ReplayReport, reportNotes, reportRows, type SessionReport } from '../replay/report.js'
import { switchedOffIn } from '../replay/switched-off.js'
import { policyLine, priceLines } from '../replay/terms.js'
import { formatPercent } from '../table.js'
import { heading, list, page, paragraph, table } from './page.js'
import { type Point, plot } from './plot.js'

function lead({ tokensSaved, billSaved }: SessionReport | ReplayReport['total'], locale: Locale, kind = ''): string {
  const [tokens, bill] = [formatPercent(tokensSaved), formatPercent(billSaved && Math.abs(billSaved))]
  return (billSaved ?? 0) < 0
    ? paragraph(
        say(
          locale,
          `The input bill would rise by ${bill}. Tokens saved: ${tokens}.`,
          `输入费用会上涨 ${bill}。token 节省 ${tokens}。`,
        ),
        `${kind} bad`,
      )
    : paragraph(
        say(
          locale,
          `The input bill would fall by ${bill}. Tokens saved: ${tokens}.`,
          `输入费用会下降 ${bill}。token 节省 ${tokens}。`,
        ),
        `${kind} good`,
      )
}

function chartOf({ steps }: SessionReport, locale: Locale): string {
  const [edited, starved] = [say(locale, 'history edited', '裁剪了旧结果'), say(locale, 'starved', '信息缺失')]
  const points = steps.flatMap((step, index): Point[] => {
    const about = say(locale, `step ${index + 1}: `, `第 ${index + 1} 步：`) + (step.starved ? starved : edited)
    return step.starved || step.edited
      ? [{ x: index + 1, y: step.sent, colour: step.starved ? 'bad' : 'good', about }]
      : []
  })
  return plot({
    title: say(locale, 'Tokens in context, by step', '各步骤的上下文 token 数'),
    curves: [
      { colour: 'soft', ys: steps.map(({ raw }) => raw) },
      { colour: 'blue', ys: steps.map(({ sent }) => sent) },
    ],
    points,
    rules: steps.flatMap(({ compacted }, index) => (compacted ? index + 1 : [])),
    units: ['', ''],
    key: [
      ['━', 'soft', say(locale, 'as recorded', '原始')],
      ['━', 'blue', say(locale, 'as sent', '实际发送')],
      ['●', 'good', edited],
      ['●', 'bad', starved],
      ['┆', 'soft', say(locale, 'compaction', '压缩')],
    ],
  })
}

export function replayPage(report: ReplayReport, loaded: LoadedPolicy, locale: Locale): string {
  const { sessions, total, unreadable } = report
  const terms = [
    policyLine(loaded, locale),
    ...priceLines(
      sessions.flatMap(({ priced }) => priced),
      locale,
    ),
  ]
  return page(
    say(locale, 'Density Guard replay', 'Density Guard 回放'),
    [
      ...switchedOffIn(sessions, locale).map(line => paragraph(line, 'bad')),
      lead(total, locale, 'lead'),
      ...terms.map(line => paragraph(line)),
      table(reportRows(report, locale)),
      ...[...reportNotes(report, locale), ...unreadable.map(({ cause }) => cause)].map(note => paragraph(note)),
      heading(say(locale, 'What to try next', '接下来可以试试')),
      list(adviceFor(report, loaded.policy, locale)),
      ...sessions
        .filter(({ steps }) => steps.length > 0)
        .flatMap(session => [heading(session.file), lead(session, locale), chartOf(session, locale)]),
    ],
    locale,
  )
}
