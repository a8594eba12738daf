import { essenceOf, holds } from '../../core/content/words/terms.js'
import { fullText } from '../../core/contract/item.js'
import type { Candidate } from '../../core/contract/strategies/anchors.js'
import { defineStrategy, type Strategy } from '../../core/contract/strategies/strategy.js'

/** The entries of the user's list that the hidden text holds, whoever said them. */
export const manualAnchors: Strategy = defineStrategy({
  name: 'manual-anchors',
  phase: 'anchors',
  priority: 200,
  policy: 'strict',
  extract({ passages, manual }): Candidate[] {
    if (manual.length === 0) return []
    const essences = passages.map(({ hidden, item }) => (hidden ? essenceOf(fullText(item)) : ''))
    return manual.flatMap(anchor => {
      const wanted = essenceOf(anchor)
      const passage = essences.findIndex(essence => holds(essence, wanted))
      return passage === -1 ? [] : [{ passage, text: '', weight: 1, manual: anchor }]
    })
  },
})
