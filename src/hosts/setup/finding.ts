import type { Words } from '../../core/base/locale.js'

/** A host's name is the same in both languages. */
export type Part = string | Words

/**
 * One line of the doctor's report. A `note` is a limit that nothing here can mend, and a `warning` is what cannot be
 * vouched for. Only a `problem` fails the check.
 */
export interface Finding {
  readonly part: Part
  readonly status: 'ok' | 'note' | 'warning' | 'problem'
  readonly text: Words
  readonly fix?: Words
}

export const ok = (part: Part, text: Words): Finding => ({ part, status: 'ok', text })
export const problem = (part: Part, text: Words, fix: Words): Finding => ({
  part,
  status: 'problem',
  text,
  fix,
})
