import type { Item } from '../../core/contract/item.js'
import type { MessageFormat, Wire } from './wire.js'

interface Reading {
  readonly format: MessageFormat
  readonly leaves: readonly unknown[]
  readonly items: readonly Item[]
}

const readings = new WeakMap<Wire, Reading>()

/** A message's items. An object that comes again is not read again, unless its role, text or calls were changed in place. */
export function readOnce(message: Wire, format: MessageFormat): readonly Item[] {
  const earlier = readings.get(message)
  if (earlier?.format === format && walk(message, earlier.leaves as unknown[], 0, false) === earlier.leaves.length)
    return earlier.items
  const [leaves, items] = [[], format.read(message)]
  walk(message, leaves, 0, true)
  readings.set(message, { format, leaves, items })
  return items
}

/** Notes or compares the values that matter, from `at` on. Returns the next place, or NaN once one differs. */
function walk(value: unknown, leaves: unknown[], at: number, note: boolean): number {
  if (typeof value !== 'object' || value === null) {
    if (note) leaves[at] = value
    return leaves[at] === value ? at + 1 : Number.NaN
  }
  let next = at
  if (Array.isArray(value)) {
    next = walk(value.length, leaves, next, note)
    for (const part of value) next = walk(part, leaves, next, note)
    return next
  }
  const { role, type, text, content, output, tool_calls: calls } = value as Wire
  next = walk(role ?? type, leaves, next, note)
  next = walk(content ?? text ?? output, leaves, next, note)
  return calls ? walk((calls as unknown[]).length, leaves, next, note) : next
}
