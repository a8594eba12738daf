import { randomUUID } from 'node:crypto'
import { readMarkerId } from '../../core/base/marker.js'
import { type Finding, ok, problem } from './finding.js'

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

/** `switches` names the places in which this host's mode can be set. */
export function judge(part: string, { rewrites, problems, sent, recalled }: Trial, switches: string): Finding[] {
  const faults = problems.map(text => problem(part, text, 'Mend what it names.'))
  if (!rewrites) {
    const fix = `Set "mode: balanced" and "write: true", or take out what sets otherwise: ${switches}.`
    return faults.length > 0 ? faults : [problem(part, 'it only measures (shadow mode), and rewrites nothing', fix)]
  }
  if (readMarkerId(sent) === undefined) {
    const fix = 'See that the home folder can be written, and that the policy has not switched off the strategy "diff".'
    return [...faults, problem(part, 'a sample diff was not rewritten', fix)]
  }
  if (!CONTEXT.every(line => recalled.includes(line.trim())))
    return [...faults, problem(part, `the sample was not recalled: ${recalled.slice(0, 200)}`, 'Check "archiveDir".')]
  return [...faults, ok(part, `a sample was rewritten (${SAMPLE.length} → ${sent.length} characters) and recalled`)]
}
