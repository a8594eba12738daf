import spawn from 'cross-spawn'
import which from 'which'
import { InputError } from '../core/base/errors.js'

const ADVICE = {
  dsh: 'install DeepSeek Harness first',
  pnpm: 'DSH installs its plugins with it (npm install --global pnpm@10)',
  npm: 'it packs this copy of density-guard for DSH',
}

export function findProgram(program: string): string | undefined {
  return which.sync(program, { nothrow: true }) ?? undefined
}

export function demandProgram(program: keyof typeof ADVICE): string {
  const found = findProgram(program)
  if (!found) throw new InputError(`${program} is not on the PATH: ${ADVICE[program]}`)
  return found
}

/** Its output goes to standard error, or with `pipe` is returned. */
export function runProgram(program: keyof typeof ADVICE, args: readonly string[], output?: 'pipe'): string {
  const { status, stdout } = spawn.sync(demandProgram(program), args, {
    stdio: ['ignore', output ?? process.stderr, process.stderr],
  })
  if (status !== 0) throw new Error(`${program} ${args[0]} failed; its output is above`)
  return String(stdout ?? '')
}
