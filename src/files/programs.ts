import spawn from 'cross-spawn'
import which from 'which'
import { inputError, wordedError } from '../core/base/errors.js'

const ADVICE = {
  dsh: { en: 'install DeepSeek Harness first', zh: '请先安装 DeepSeek Harness' },
  pnpm: {
    en: 'DSH installs its plugins with it (npm install --global pnpm@10)',
    zh: 'DSH 用它安装插件（npm install --global pnpm@10）',
  },
  npm: { en: 'it packs this copy of density-guard for DSH', zh: '需要用它把这份 density-guard 打包给 DSH' },
}

export function findProgram(program: string): string | undefined {
  return which.sync(program, { nothrow: true }) ?? undefined
}

export function demandProgram(program: keyof typeof ADVICE): string {
  const found = findProgram(program)
  if (!found)
    throw inputError({
      en: `${program} is not on the PATH: ${ADVICE[program].en}`,
      zh: `PATH 上没有 ${program}：${ADVICE[program].zh}`,
    })
  return found
}

/** Its output goes to standard error, or with `pipe` is returned. */
export function runProgram(program: keyof typeof ADVICE, args: readonly string[], output?: 'pipe'): string {
  const { status, stdout } = spawn.sync(demandProgram(program), args, {
    stdio: ['ignore', output ?? process.stderr, process.stderr],
  })
  if (status !== 0)
    throw wordedError({
      en: `${program} ${args[0]} failed; its output is above`,
      zh: `${program} ${args[0]} 运行失败；它的输出见上方`,
    })
  return String(stdout ?? '')
}
