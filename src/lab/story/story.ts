import type { SessionEvent } from '../../core/contract/events/session.js'
import { faultsIn, type Happening, happeningOf } from '../../core/state/ledger/happenings.js'

/** Something that a reply used, and that was out of its sight. */
export interface Starvation {
  readonly phrase: string
  readonly subject: string
  /** The step that took it out of sight, and the strategy. */
  readonly hiddenAt?: number
  readonly strategy?: string
}

export interface StoryStep {
  readonly step: number
  /** Estimated tokens of the request, as given and as sent. Absent for what came after the last request. */
  readonly raw?: number
  readonly sent?: number
  readonly happenings: readonly Happening[]
  readonly starved: readonly Starvation[]
}

/** What only a transcript tells, since events hold no text. */
export interface Recorded {
  /** Each call in a few words, by the key of its result or of the item that made it. */
  readonly labels: ReadonlyMap<string, string>
  /** For each request, the phrases that its reply missed, each with the keys of the items that had told it. */
  readonly missed: readonly (readonly (readonly [phrase: string, keys: readonly string[]])[])[]
}

const keysOf = (event: SessionEvent): readonly string[] =>
  event.type === 'history-edited' ? event.keys : 'key' in event ? [event.key] : []

export function storyOf(events: readonly SessionEvent[], recorded?: Recorded): StoryStep[] {
  const steps: StoryStep[] = []
  const [arrivedAt, changed] = [new Map<string, number>(), new Map<string, { hiddenAt: number; strategy: string }>()]
  let happenings: Happening[] = []
  for (const event of events) {
    const [step, [key = '']] = [steps.length + 1, keysOf(event)]
    if ('bytes' in event && !arrivedAt.has(key)) arrivedAt.set(key, step)
    happenings.push(...faultsIn(event))
    const happening = happeningOf(event, recorded?.labels.get(key))
    const from = (arrivedAt.get(key) ?? step) - 1
    if (happening) happenings.push({ ...happening, ...(from < step - 1 && { from }) })
    if (happening?.strategy && happening.what !== 'measured')
      for (const one of keysOf(event)) changed.set(one, { hiddenAt: step, strategy: happening.strategy })
    if (event.type !== 'request-sent') continue
    const starved = (recorded?.missed[step - 1] ?? []).map(([phrase, keys]): Starvation => {
      const last =
        keys.toSorted((a, b) => (changed.get(a)?.hiddenAt ?? 0) - (changed.get(b)?.hiddenAt ?? 0)).at(-1) ?? ''
      return { phrase, subject: recorded?.labels.get(last) ?? '', ...changed.get(last) }
    })
    steps.push({ step, raw: event.tokens.raw, sent: event.tokens.sent + event.tokens.schema, happenings, starved })
    happenings = []
  }
  return happenings.length > 0 ? [...steps, { step: steps.length + 1, happenings, starved: [] }] : steps
}
