import { randomUUID } from 'node:crypto'
import { isAdvisory } from '../../config/slips.js'
import { type Locale, verbatim, type Words } from '../../core/base/locale.js'
import { readMarkerId } from '../../core/base/marker.js'
import { type Finding, ok, type Part, problem } from './finding.js'

const CONTEXT = Array.from({ length: 30 }, (_, line) => ` const unchanged${line} = compute(${line}, options)`)

/** A diff, since every level of `policy` rewrites those. Only the original has its unchanged lines. */
export const SAMPLE: string = [
  'diff --git a/sample.js b/sample.js',
  '--- a/sample.js',
  '+++ b/sample.js',
  '@@ -1,31 +1,31 @@',
  ...CONTEXT,
  '-export default 1',
  '+export default 2',
  '',
].join('\n')

const RUN = `doctor-${randomUUID()}`

export const isSampleSession = (session: string): boolean => session.includes(RUN)

/** A new session each time, since an earlier decision would be repeated whatever the policy says now. */
export const sampleSession = (): string => `${RUN}-${randomUUID().slice(0, 8)}`

export interface Trial {
  /** Whether the policy in force writes. */
  readonly rewrites: boolean
  readonly problems: readonly string[]
  readonly sent: string
  readonly recalled: string
}

/** The value of `locale` that makes a trial report in the doctor's language. A wrong one stays, so that it is found. */
export function trialLocale<Given>(given: Given, locale: Locale): Given | Locale {
  return /^(?:auto|zh|en|)$/.test(String(given ?? '')) ? locale : given
}

export function trialEnvironment(locale: Locale): NodeJS.ProcessEnv {
  return { ...process.env, DENSITY_LOCALE: trialLocale(process.env.DENSITY_LOCALE, locale) }
}

export const SWITCHES: Words = {
  en: 'DENSITY_MODE, DENSITY_WRITE or strategies.yml',
  zh: 'DENSITY_MODE、DENSITY_WRITE 或 strategies.yml',
}

/** `switches` names the places in which this host's mode can be set. */
export function judge(
  part: Part,
  { rewrites, problems, sent, recalled }: Trial,
  switches: Words = SWITCHES,
): Finding[] {
  const faults = problems.map(
    (text): Finding =>
      isAdvisory(text)
        ? { part, status: 'warning', text: verbatim(text) }
        : problem(part, verbatim(text), { en: 'Mend what it names.', zh: '请按上面的说明修正。' }),
  )
  if (!rewrites) {
    const fix = {
      en: `To rewrite, set "mode: balanced" and "write: true", or take out what sets otherwise: ${switches.en}.`,
      zh: `如要改写，请设置 "mode: balanced" 和 "write: true"，或去掉与此相反的设置，它可能在：${switches.zh}。`,
    }
    const text = {
      en: 'it only measures (shadow mode), and rewrites nothing',
      zh: '只测量（shadow 模式），不做任何改写',
    }
    return problems.every(isAdvisory) ? [...faults, { part, status: 'note', text, fix }] : faults
  }
  if (readMarkerId(sent) === undefined) {
    const fix = {
      en: 'See that the home folder can be written, and that the policy has not switched off the strategy "diff".',
      zh: '请确认数据目录可写，并且配置没有关闭策略 "diff"。',
    }
    return [...faults, problem(part, { en: 'a sample diff was not rewritten', zh: '样例 diff 没有被改写' }, fix)]
  }
  if (!CONTEXT.every(line => recalled.includes(line.trim())))
    return [
      ...faults,
      problem(
        part,
        { en: `the sample was not recalled: ${recalled.slice(0, 200)}`, zh: `样例没能取回：${recalled.slice(0, 200)}` },
        { en: 'Check "archiveDir".', zh: '请检查 "archiveDir"。' },
      ),
    ]
  return [
    ...faults,
    ok(part, {
      en: `a sample was rewritten (${SAMPLE.length} → ${sent.length} characters) and recalled`,
      zh: `样例已改写（${SAMPLE.length} → ${sent.length} 个字符），并成功取回`,
    }),
  ]
}
