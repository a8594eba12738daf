import { type Locale, say } from '../../base/locale.js'
import { countsAgainstStrategy, describeFault, FAULTS_BEFORE_SWITCH_OFF } from '../../contract/attempt.js'
import type { SessionEvent } from '../../contract/events/session.js'
import type { Limit } from '../../contract/limits.js'
import { onAndOff } from '../../contract/limits.js'
import type { Off, Origin, SessionStatus } from '../../contract/status.js'

/** Nothing for a session without events, or one whose last request did not record what was off. */
export function statusOf(events: readonly SessionEvent[], locale: Locale): SessionStatus | undefined {
  const request = events.findLast(event => event.type === 'request-sent')
  const limits = request ? request.off : limitsOfResults(events)
  if (!events[0] || !limits) return undefined
  const origin = events.findLast(event => event.type === 'session-named')?.origin
  const link = events.findLast(event => event.type === 'session-linked' && event.relation === 'parent')
  const { on, off } = onAndOff(limits, locale)
  return {
    ...(origin && { origin }),
    ...(link?.type === 'session-linked' && { parent: link.session }),
    startedAt: events[0].at,
    on,
    off: [
      ...off,
      ...switchedOff(events).map(one => offAfterFaults(one, locale)),
      ...unstored(events, locale),
      ...untested(origin, locale),
    ],
  }
}

function limitsOfResults(events: readonly SessionEvent[]): Limit[] | undefined {
  if (!events.some(event => 'bytes' in event)) return undefined
  const last = events.findLast(({ type }) => type === 'result-measured' || type === 'result-rewritten')
  return last?.type === 'result-measured' ? ['measuring', 'results-only'] : ['results-only']
}

export interface SwitchedOff {
  readonly strategy: string
  readonly lastFault: string
}

export function switchedOff(events: readonly SessionEvent[]): SwitchedOff[] {
  const faults = events.flatMap(event => ('attempts' in event ? event.attempts.filter(countsAgainstStrategy) : []))
  return [...new Set(faults.map(({ strategy }) => strategy))].flatMap(strategy => {
    const last = faults.filter(fault => fault.strategy === strategy)[FAULTS_BEFORE_SWITCH_OFF - 1]
    return last ? { strategy, lastFault: describeFault(last) } : []
  })
}

function offAfterFaults({ strategy, lastFault }: SwitchedOff, locale: Locale): Off {
  const times = FAULTS_BEFORE_SWITCH_OFF
  return {
    what: say(locale, `strategy ${strategy}`, `策略 ${strategy} `),
    cause: say(locale, `it failed ${times} times (${lastFault})`, `它失败了 ${times} 次（${lastFault}）`),
    cure: say(locale, 'Mend or disable it. A new session tries it again.', '请修复或停用它。新会话会再次尝试。'),
  }
}

/** The newest result that was worth a rewrite says whether the archive works. */
function unstored(events: readonly SessionEvent[], locale: Locale): Off[] {
  const last = events.findLast(
    event => event.type === 'result-rewritten' || (event.type === 'result-passed' && event.reason === 'storage-failed'),
  )
  if (last?.type !== 'result-passed') return []
  return [
    {
      what: say(locale, 'archive', '归档'),
      cause: say(locale, 'an original could not be stored, so it went out whole', '原文无法保存，因此原样发出'),
      cure: say(locale, '`density-guard doctor` names the fault.', '`density-guard doctor` 会指出故障所在。'),
    },
  ]
}

function untested(origin: Origin | undefined, locale: Locale): Off[] {
  if (origin?.untestedVersion === undefined) return []
  const version = `${origin.host} ${origin.untestedVersion}`
  return [
    {
      what: say(locale, 'more may be', '可能还有功能'),
      cause: say(locale, `${version} was never tested with this copy`, `本程序未在 ${version} 上测试过`),
      cure: say(locale, 'Update density-guard.', '请更新 density-guard。'),
    },
  ]
}
