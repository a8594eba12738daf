import { once } from 'node:events'
import { constants } from 'node:os'
import { isatty } from 'node:tty'
import spawn from 'cross-spawn'
import type { Launch } from './client.js'

export type Ending = { readonly status: number } | { readonly signal: NodeJS.Signals }

/** A terminal sends these to the client itself, which would take a second one for the user's insisting. */
const FROM_KEYS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT']
const PASSED_ON: readonly NodeJS.Signals[] = [...FROM_KEYS, 'SIGTERM', 'SIGHUP']

/** Runs the client on our own standard streams. No signal ends us before it, since it may need the proxy to the last. */
export async function runToEnd({ program, args, env }: Launch): Promise<Ending> {
  const hasTerminal = [0, 1, 2].some(isatty)
  const pass = (signal: NodeJS.Signals): void => {
    if (!(hasTerminal && FROM_KEYS.includes(signal))) child.kill(signal)
  }
  for (const signal of PASSED_ON) process.on(signal, pass)
  const child = spawn(program, [...args], { env, stdio: 'inherit' })
  try {
    const [status, signal] = await once(child, 'exit')
    return signal ? { signal } : { status }
  } finally {
    for (const signal of PASSED_ON) process.off(signal, pass)
  }
}

/** Ends this process as the client ended, so that a shell's loop stops at an interrupt. */
export function endAs(ending: Ending): void {
  process.exitCode = 'status' in ending ? ending.status : 128 + constants.signals[ending.signal]
  // Any other would make it seem that we had crashed, or means something else to Node.
  if ('signal' in ending && ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'].includes(ending.signal))
    process.once('exit', () => process.kill(process.pid, ending.signal))
}
