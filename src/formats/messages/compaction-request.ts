import { fieldsOf, objectsIn, stringOf, type Wire } from '../wire.js'

/** Whether a request to `/responses` is for a summary of its history. Codex's older models send no tools with it. */
export function asksForCompaction({ input, client_metadata }: Wire): boolean {
  const turn = stringOf(fieldsOf(client_metadata)['x-codex-turn-metadata'])
  return /"request_kind":\s*"compaction"/.test(turn) || objectsIn(input).at(-1)?.type === 'compaction_trigger'
}
