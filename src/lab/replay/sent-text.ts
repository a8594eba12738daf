import type { Change } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { fullText, perItem } from '../../core/contract/item.js'

const wholeText = perItem(({ item }) => fullText(item))
const withStubs = new WeakMap<Change, string>()

/** All that the model reads of an item, as it goes out. Nothing if it is taken out. */
export function sentText(item: Item, change: Change | undefined): string | undefined {
  if (change?.removed) return undefined
  if (!change?.calls) return change?.text ?? wholeText({ item })
  const calls = change.calls.map(args => ({ id: '', tool: '', args }))
  if (!withStubs.has(change)) withStubs.set(change, fullText({ ...item, calls }))
  return withStubs.get(change)
}
