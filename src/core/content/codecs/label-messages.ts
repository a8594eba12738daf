import { addTo } from '../../base/groups.js'
import { SLOT } from './messages.js'

export interface Labels {
  /** The lines that define the labels, in order of first use. */
  readonly definitions: readonly string[]
  /** What stands for each message that has a label. */
  readonly references: ReadonlyMap<string, string>
}

const QUOTED_NAME = /(?<!\w)['"`‘][^\s'"`‘’]{1,80}['"`’]/
/** A shorter message is quicker to read than to look up. */
const SHORTEST_MESSAGE = 20
/** Putting a name into a message is one more step. */
const SHORTEST_PATTERN = 32
/** What a reference and a definition cost in tokens, as characters of a message. */
const REFERENCE_CHARS = 10
const DEFINITION_CHARS = 24

/** Gives a label to each message that is cheaper said once. Messages that differ only in a quoted name share one. */
export function labelMessages(messages: readonly string[]): Labels {
  const alike = new Map<string, string[]>()
  for (const message of messages) if (!message.includes(SLOT)) addTo(alike, patternOf(message), message)
  const definitions: string[] = []
  const references = new Map<string, string>()
  for (const [pattern, uses] of alike) {
    const varies = uses.some(message => message !== uses[0])
    const text = varies ? pattern : (uses[0] as string)
    const saved = uses.length * (text.length - REFERENCE_CHARS) - text.length - DEFINITION_CHARS
    if (text.length < (varies ? SHORTEST_PATTERN : SHORTEST_MESSAGE) || saved <= 0) continue
    const label = `§${definitions.length + 1}`
    definitions.push(`${label}${varies ? '(x)' : ''} ×${uses.length} = ${text}`)
    for (const message of uses) references.set(message, varies ? `${label}(${quotedIn(message).slice(1, -1)})` : label)
  }
  return { definitions, references }
}

function quotedIn(message: string): string {
  return QUOTED_NAME.exec(message)?.[0] ?? ''
}

function patternOf(message: string): string {
  const quoted = quotedIn(message)
  return quoted ? message.split(quoted).join(quoted[0] + SLOT + quoted.at(-1)) : message
}
