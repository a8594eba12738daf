/**
 * One line of the doctor's report. A `note` is a limit that nothing here can mend, and a `warning` is what cannot be
 * vouched for. Only a `problem` fails the check.
 */
export interface Finding {
  readonly part: string
  readonly status: 'ok' | 'note' | 'warning' | 'problem'
  readonly text: string
  readonly fix?: string
}

export const ok = (part: string, text: string): Finding => ({ part, status: 'ok', text })
export const problem = (part: string, text: string, fix: string): Finding => ({ part, status: 'problem', text, fix })
