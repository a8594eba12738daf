// What the installers and checks of several hosts say.
import type { Words } from '../../core/base/locale.js'

export const DISABLED: Words = { en: 'the plugin is disabled', zh: '插件被停用了' }

export function installedIn(place: string, host: string): Words {
  return {
    en: `Installed in ${place}. Restart ${host} to load it; \`density-guard doctor\` checks it.`,
    zh: `已安装到 ${place}。重启 ${host} 后生效；可用 \`density-guard doctor\` 检查。`,
  }
}

export function pleaseRun(command: string): Words {
  return { en: `Run \`${command}\`.`, zh: `请运行 \`${command}\`。` }
}

export function notOnPath(program: string): Words {
  return { en: `${program} is not on the PATH`, zh: `PATH 上没有 ${program}` }
}

export function inTurn(first: Words, second: Words): Words {
  return { en: `${first.en} ${second.en}`, zh: first.zh + second.zh }
}

/** The end of what a program printed, in whole lines. */
export function lastLines(output: string): string {
  return output.trim().split('\n').slice(-8).join('\n')
}
