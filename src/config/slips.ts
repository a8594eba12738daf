// Slips that would otherwise leave a setting without effect, and without a word.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Words } from '../core/base/locale.js'
import type { Layer, Rule, Settings } from '../core/contract/settings.js'
import { readAsGbk } from '../files/saved-text.js'

const BETWEEN_NAMES = /[\s,;|，、；｜／。､﹐﹑﹔“”‘’「」【】\u200b]+/u
const LIKE_POLICY_FILE = /^\.?strateg(?:y|ies)\.ya?ml(?:\.txt|\.ya?ml)?$/i

const USE_COMMAS: Words = {
  en: 'Put a plain "," between names, and "*" for a space within one.',
  zh: '名称之间请用半角的 ","；名称里的空格请写成 "*"。',
}
const RENAME: Words = {
  en: 'If it holds your settings, name it strategies.yml.',
  zh: '如果里面是你的设置，请改名为 strategies.yml。',
}

/** Whether a notice, in either language, leaves all that the policy file says in force. */
export function isAdvisory(notice: string): boolean {
  return [USE_COMMAS, RENAME, readAsGbk('')].some(({ en, zh }) => notice.includes(en) || notice.includes(zh))
}

/** Names that YAML ran together are taken apart, not refused, so that a privacy rule holds as it was meant. */
export function withNamesApart({ settings, locate }: Layer, notices: Words[]): Layer {
  const apart = <Holder extends object>(holder: Holder, key: keyof Holder & string, path: string[]): Holder => {
    const names = holder[key] as readonly string[] | undefined
    if (!names?.some(name => BETWEEN_NAMES.test(name))) return holder
    const meant = names.flatMap(name => {
      const pieces = name.split(BETWEEN_NAMES).filter(Boolean)
      return pieces.length > 0 ? pieces : [name]
    })
    const [place, list] = [locate([...path, key]), JSON.stringify(meant)]
    notices.push({
      en: `${place}: "${key}" is read as ${list}. ${USE_COMMAS.en}`,
      zh: `${place}: "${key}" 已按 ${list} 读取。${USE_COMMAS.zh}`,
    })
    return { ...holder, [key]: meant }
  }
  const inRule = (rule: Rule, nth: number): Rule => {
    const path = ['rules', String(nth)]
    return apart(apart(rule, 'tools', path), 'models', path)
  }
  const strategies = Object.entries(settings.strategies ?? {}).map(([name, own]) => [
    name,
    apart(own, 'tools', ['strategies', name]),
  ])
  const mended: Settings = {
    ...apart(settings, 'protectedTools', []),
    ...(settings.rules && { rules: settings.rules.map(inRule) }),
    ...(settings.strategies && { strategies: Object.fromEntries(strategies) }),
  }
  return { locate, settings: mended }
}

/** A notice for each file beside `policyFile` whose name is nearly that. */
export function misnamedIn(folder: string, policyFile: string): Words[] {
  let names: string[]
  try {
    names = readdirSync(folder)
  } catch {
    return []
  }
  // A file system may ignore case.
  const isRead = (name: string): boolean => name.toLowerCase() === policyFile && existsSync(join(folder, policyFile))
  return names
    .filter(name => LIKE_POLICY_FILE.test(name) && !isRead(name))
    .map(name => ({
      en: `${join(folder, name)} is not read. ${RENAME.en}`,
      zh: `${join(folder, name)} 不会被读取。${RENAME.zh}`,
    }))
}
