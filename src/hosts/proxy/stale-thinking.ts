import type { HistoryDiverged } from '../../core/contract/events/kin.js'
import { fieldsOf } from '../../formats/wire.js'
import { OWNER_HEADER } from './owners.js'
import { splice } from './splice.js'

// Anthropic refuses a request whose thinking was signed against other bytes, and goes on refusing it. Where that may be
// our doing and the bytes cannot be had, it is asked to drop such thinking.

export const DROP_BETA = 'thinking-binding-controls-2026-08-01'
/** On a reply to a request that went out with `drop_block` of ours. */
export const RECOVERED_HEADER = 'x-density-recovered'

const CAUSES: Record<HistoryDiverged['cause'], string> = {
  unknown: 'the store has no record of how its history was sent',
  withheld: `its history was sent with a notice that belongs to another credential (to keep notices over a refreshed login, send ${OWNER_HEADER})`,
  changed: 'a text in its history was erased, lost from the store or edited',
}

export const isStaleThinking = (error: Buffer | undefined): boolean =>
  error?.includes('bound to a different conversation') === true

/** The request with `drop_block`. Nothing if the client has made its own choice, or its kind of thinking takes none. */
export function droppingStale(request: Buffer): Buffer | undefined {
  // The models that check think by default, and adaptively.
  const thinking = fieldsOf(fieldsOf(JSON.parse(request.toString())).thinking ?? { type: 'adaptive' })
  const binding = fieldsOf(thinking.block_binding)
  if (binding.prefix_mismatch_behavior || (thinking.type !== 'adaptive' && thinking.type !== 'enabled'))
    return undefined
  const value = { ...thinking, block_binding: { ...binding, prefix_mismatch_behavior: 'drop_block' } }
  return splice(request, { fields: { thinking: { value } } })
}

export function staleNotice(cause: HistoryDiverged['cause'], isDropped: boolean): string {
  const outcome = isDropped
    ? 'The proxy now asks it to drop that thinking (drop_block), so the model goes on without its earlier reasoning.'
    : "The request's own thinking settings rule out drop_block, so the error is passed on."
  return `the provider refused a conversation's signed thinking, and ${CAUSES[cause]}. ${outcome} A compaction or a new conversation ends this.`
}
