import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, encodeListing, encodeSearch, withSharedFolder, yesOrNo } from '../core/kit.js'

const NUMBERED_MATCH = /^[^\s:]{1,400}\.[A-Za-z]\w{0,11}:\d+:/
/** The share of its lines that makes a text worth grouping, whatever the others are. */
const MATCH_SHARE = 0.5

/** Search results and `find` output, grouped by path. */
export const listing: Strategy = defineStrategy({
  name: 'listing',
  phase: 'entry',
  priority: 180,
  options: {
    allForms: yesOrNo(
      true,
      'Also say a shared folder once, and shorten matches in other layouts than that of `grep -n`.',
    ),
  },
  propose({ content, text, lines }, { options }): Proposal | undefined {
    if (!options.allForms) return content === 'listing' ? encodeListing(text) : undefined
    if (content === 'json' || content === 'diff' || content === 'log') return undefined
    const search = encodeSearch(text)
    if (search) return search
    const hasMatches = (): boolean =>
      lines.filter(line => NUMBERED_MATCH.test(line)).length >= lines.length * MATCH_SHARE
    const grouped = content === 'listing' || hasMatches() ? encodeListing(text) : undefined
    return grouped && withSharedFolder(grouped, text)
  },
})
