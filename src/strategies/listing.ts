import { GREP_MATCH } from '../core/content/classify.js'
import { groupMatches } from '../core/content/codecs/group-matches.js'
import { groupPaths } from '../core/content/codecs/group-paths.js'
import { ungroupMatches, ungroupPaths } from '../core/content/codecs/listings.js'
import type { Proposal } from '../core/contract/strategies/proposal.js'
import type { Strategy } from '../core/contract/strategies/strategy.js'
import { defineStrategy } from '../core/contract/strategies/strategy.js'

const MATCHES = { codec: 'grep/1', group: groupMatches, ungroup: ungroupMatches }
const PATHS = { codec: 'paths/1', group: groupPaths, ungroup: ungroupPaths }

/** `grep -rn` and `find` output, grouped by path. */
export const listing: Strategy = defineStrategy({
  name: 'listing',
  phase: 'entry',
  priority: 180,
  propose({ content, lines, text }): Proposal | undefined {
    if (content !== 'listing') return undefined
    const { codec, group, ungroup } = lines.some(line => GREP_MATCH.test(line)) ? MATCHES : PATHS
    const grouped = group(text.split('\n')).join('\n')
    // A stray line that looks like a grouped one makes the form ambiguous. That is the input's doing, not a fault.
    return grouped !== text && ungroup(grouped) === text ? { kind: 'exact', codec, text: grouped } : undefined
  },
})
