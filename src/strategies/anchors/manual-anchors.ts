import type { Candidate, Strategy } from '../../core/kit.js'
import { defineStrategy, essenceOf, fullText, holds } from '../../core/kit.js'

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
