import { markerName } from '../base/marker.js'
import type { SessionSetup } from '../contract/host-session.js'
import type { Item } from '../contract/item.js'
import type { Policy } from '../contract/policy.js'
import { fixedLocale } from '../contract/policy.js'
import type { ToolDefinition } from '../contract/tools.js'
import { ourTools } from '../contract/tools.js'
import { isRecallDue } from '../recall/offer.js'

/** The tools that a session should have. `results` is how many its history holds. */
export function toolsFor(
  policy: Policy,
  { parent, can }: SessionSetup,
  hasMarkers: () => boolean,
  results = 0,
): ToolDefinition[] {
  const need = { listTools: can?.listTools ?? 'each-request', hasMarkers, isSubagent: parent !== undefined, results }
  const [recall, anchor] = ourTools(fixedLocale(policy))
  return [can?.recall !== false && isRecallDue(policy, need) ? recall : [], policy.guard === 'off' ? [] : anchor].flat()
}

export function showsMarker(items: readonly Item[]): boolean {
  return items.some(({ text }) => text.includes(markerName('')))
}
