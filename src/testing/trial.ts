import { AssertionError } from 'node:assert'
import { devNull } from 'node:os'
import { compose, type GuardOptions } from '../compose.js'
import type { Strategy } from '../core/contract/strategies/strategy.js'
import { openSession, type Session } from '../hosts/library/session.js'

/** Does the work in a new session in memory, and rejects if any part failed. No file or variable is read. */
export async function inTrial<Value>(
  options: GuardOptions,
  builtIns: readonly Strategy[],
  work: (session: Session) => Promise<Value>,
): Promise<Value> {
  const settings = { locale: 'en', prices: 'none', anchorsFile: devNull, ...options.settings } as const
  const engine = await compose(
    { ...options, configFile: false, storage: 'memory', settings },
    { preset: 'recommended', builtIns },
  )
  const failures: string[] = []
  engine.on('failure', ({ part, message }) => failures.push(`${part} ${message}`))
  const value = await work(openSession(engine, 'test', {})).finally(() => engine.close())
  if (failures.length > 0) throw new AssertionError({ message: failures.join('\n') })
  return value
}
