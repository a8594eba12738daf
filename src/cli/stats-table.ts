import { type Locale, say } from '../core/base/locale.js'
import { printable } from '../core/base/text.js'
import type { SessionSnapshot } from '../core/contract/ledger.js'
import { describeOff, describeOn } from '../core/contract/limits.js'
import { type Nested, nameOf } from '../core/state/ledger/session-names.js'
import { formatPercent, formatTable } from '../lab/table.js'

function figuresOf({ requests, saved, compactions, failures, windows }: SessionSnapshot): string[] {
  const share = (ratio: number): string => formatPercent(saved.baseline > 0 ? ratio * 100 : null)
  const peak = Math.max(0, ...windows.map(window => window.pressurePeak ?? 0))
  return [
    requests,
    saved.carried,
    saved.net,
    share(saved.ratio),
    share(saved.billRatio),
    saved.wouldBillRatio === undefined ? saved.wouldSave : `${saved.wouldSave} (${share(saved.wouldBillRatio)})`,
    saved.recallCalls,
    compactions,
    formatPercent(peak > 0 ? peak * 100 : null),
    failures,
  ].map(String)
}

/** A row of figures for each session, with its name and status below. Each cause and cure stands once, as a footnote. */
export function formatStats(sessions: readonly Nested[], locale: Locale): string {
  if (sessions.length === 0) return say(locale, 'No session has been recorded yet.\n', '还没有会话记录。\n')
  const header = say(
    locale,
    'session|requests|gross|net|tokens saved|bill saved|would save|recalls|compactions|peak|failures',
    '会话|请求数|总节省|净节省|token 节省|费用节省|可节省|取回|压缩|峰值|故障',
  )
  const rows = sessions.map(({ session, depth }) => ['  '.repeat(depth) + session.id, ...figuresOf(session)])
  const [head, ...aligned] = formatTable([header.split('|'), ...rows], 1).split('\n')
  const footnotes = new Map<string, number>()
  const numberOf = (text: string): number =>
    footnotes.set(text, footnotes.get(text) ?? footnotes.size + 1).get(text) ?? 0
  const lines = sessions.flatMap(({ session: { status }, depth }, index) => {
    if (!status) return [aligned[index]]
    const off = status.off.map(one => `${one.what} [${numberOf(describeOff(one, locale))}]`)
    const state = [
      describeOn(status.on, locale),
      ...(off.length > 0 ? [say(locale, 'off: ', '未启用：') + off.join('; ')] : []),
    ]
    return [
      aligned[index],
      ...[nameOf(status), state.join(' · ')].map(line => `${'  '.repeat(depth + 2)}${printable(line)}`),
    ]
  })
  const note = say(
    locale,
    'Tokens are estimates. Net is after the recall tool, recalls, notices and summary calls. Beside "would save" is its share of the bill.',
    'token 数为估算值。净节省已扣除取回工具、取回内容、提示和摘要调用。“可节省”后的百分比是费用的比例。',
  )
  const causes = [...footnotes].map(([text, number]) => `[${number}] ${printable(text)}`)
  return `${[head, ...lines, '', ...causes, note].join('\n')}\n`
}
