import { PlainError } from '../base/unquoted.js'

/** A proposal broke its promise. The message says how, and quotes none of the text: it ends up in the event log. */
export class Rejection extends PlainError {
  override name = 'Rejection'
  /** What the strategy's author can do, where the rule does not say it all. */
  readonly cure: string | undefined

  constructor(rule: string, cure?: string) {
    super(rule)
    this.cure = cure
  }
}

export function demand(condition: unknown, otherwise: string, cure?: string): asserts condition {
  if (!condition) throw new Rejection(otherwise, cure)
}
