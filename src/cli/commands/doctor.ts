import type { Command } from 'commander'
import { type Locale, say, type Words } from '../../core/base/locale.js'
import type { Finding, Part } from '../../hosts/setup/finding.js'
import { localeOption } from '../engine.js'
import { print, printJson } from '../io.js'
import { commandLocale } from '../locale.js'

/** Each is seven columns wide. */
const SIGNS: Record<Finding['status'], Words> = {
  ok: { en: 'ok     ', zh: '正常   ' },
  note: { en: 'note   ', zh: '提示   ' },
  warning: { en: 'warning', zh: '警告   ' },
  problem: { en: 'PROBLEM', zh: '有问题 ' },
}

const nameOf = (part: Part, locale: Locale): string => (typeof part === 'string' ? part : part[locale])

function lines({ status, part, text, fix }: Finding, locale: Locale): string {
  const finding = nameOf(part, locale) + say(locale, ': ', '：') + text[locale].replaceAll('\n', '\n        ')
  return `${SIGNS[status][locale]} ${finding}\n${fix ? `        ${fix[locale]}\n` : ''}`
}

function forPrograms({ part, status, text, fix }: Finding): object {
  return { part: nameOf(part, 'en'), status, text: text.en, fix: fix?.en }
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check each installed host with a sample, and name the fix for what does not work')
    .option('--json', 'print the findings as JSON')
    .addOption(localeOption())
    .action(async ({ json }: { json?: boolean }) => {
      const locale = json ? 'en' : await commandLocale()
      const findings = await (await import('../../upkeep/doctor.js')).examine(locale)
      if (json) printJson({ findings: findings.map(forPrograms) })
      else print(findings.map(finding => lines(finding, locale)).join(''))
      if (findings.some(({ status }) => status === 'problem')) process.exitCode = 1
    })
}
