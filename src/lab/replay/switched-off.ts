import { type Locale, say } from '../../core/base/locale.js'
import { printable } from '../../core/base/text.js'
import type { SwitchedOff } from '../../core/state/ledger/status.js'

/** A line for each strategy that was switched off. The figures of a report are not that strategy's, so these go first. */
export function switchedOffIn(
  sessions: readonly { readonly switchedOff: readonly SwitchedOff[] }[],
  locale: Locale,
): string[] {
  const all = sessions.flatMap(({ switchedOff }) => switchedOff)
  return [...new Map(all.map(one => [one.strategy, one])).values()].map(({ strategy, lastFault }) => {
    const count = all.filter(one => one.strategy === strategy).length
    return printable(
      say(
        locale,
        `The strategy ${strategy} was switched off in ${count} of ${sessions.length} session(s), so the figures are without it. Its last fault: ${lastFault}`,
        `策略 ${strategy} 在 ${sessions.length} 个会话中的 ${count} 个里被停用，因此下列数字不含它。最后一次故障：${lastFault}`,
      ),
    )
  })
}
