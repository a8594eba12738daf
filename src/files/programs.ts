import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { InputError } from '../core/base/errors.js'

const ADVICE = {
  dsh: 'install DeepSeek Harness first',
  pnpm: 'DSH installs its plugins with it (npm install --global pnpm@10)',
  npm: 'it packs this copy of density-guard for DSH',
}

export function findProgram(program: string): string | undefined {
  const names = process.platform === 'win32' ? [`${program}.exe`, `${program}.cmd`] : [program]
  return (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap(folder => names.map(name => join(folder, name)))
    .find(existsSync)
}

export function demandProgram(program: keyof typeof ADVICE): string {
  const found = findProgram(program)
  if (!found) throw new InputError(`${program} is not on the PATH: ${ADVICE[program]}`)
  return found
}

/** Its output goes to standard error, or with `pipe` is returned. */
export function runProgram(program: keyof typeof ADVICE, args: readonly string[], output?: 'pipe'): string {
  const path = demandProgram(program)
  // Windows runs a .cmd only through its shell, so there each word is quoted, and one that a quote cannot hold is refused.
  const shell = path.endsWith('.cmd')
  if (shell && [path, ...args].some(word => /["%!]/.test(word)))
    throw new InputError(`a path has ", % or ! in it, which ${program} cannot be given on Windows`)
  const [command, ...words] = [path, ...args].map(word => (shell ? `"${word}"` : word)) as [string, ...string[]]
  const { status, stdout } = spawnSync(command, words, {
    shell,
    stdio: ['ignore', output ?? process.stderr, process.stderr],
  })
  if (status !== 0) throw new Error(`${program} ${args[0]} failed; its output is above`)
  return String(stdout ?? '')
}
