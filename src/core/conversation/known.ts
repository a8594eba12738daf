import type { Item, ToolCall } from '../contract/item.js'
import type { KeyedResult } from '../entry/tool-result.js'

/** An item with what is costly to work out about it. */
export interface Known {
  readonly item: Item
  /** Comes from the content, so it survives edits elsewhere in the history. */
  readonly key: string
  /** Digest of this item and all before it. */
  readonly chain: string
  readonly tokens: number
  /** For a result: its call, and the index of the item that made it. */
  readonly call: (ToolCall & { readonly index: number }) | undefined
  readonly result: KeyedResult | undefined
  /** For a result, the index of the last one before it that has the same text. */
  readonly twin: number | undefined
}

/** The place of a result's call among the calls of the item that made it. */
export function placeOfCall({ calls = [] }: Item, { id, tool, args }: ToolCall): number {
  return calls.findIndex(call => call.id === id && call.tool === tool && call.args === args)
}
