import { estimateTokens } from '../base/tokens/estimate.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Assessment } from './assess.js'
import type { Line } from './book.js'
import { isPaste } from './gather.js'
import type { Fate } from './remains.js'

/** What a fate adds to a line's weight. A summary that is wrong does more harm than one that is silent. */
const URGENCY: Record<Fate, number> = {
  number: 1,
  negation: 1,
  missing: 0,
  doubtful: -0.2,
  hinted: -0.4,
  reworded: -1.5,
  verbatim: -1.5,
}
/** Each goes before all that follow, whatever the weights. */
const TIER = { anchor: 4000, pinned: 3000, revived: 2000, judged: 1000 }
/** A change whose target was not found still has to be there for it. */
const WITHDRAWAL = 1
/** What a line loses for each other that it brings along. It loses twice that for each doubling of the usual length. */
const BURDEN = 0.2
const MOST_BURDENS = 3
const USUAL_TOKENS = 25

/** The lines in the order in which they get their place. Of two equals, the later goes first. */
export function ranked({ lines, links, fateOf }: Assessment, judged: readonly number[] = []): Line[] {
  const revivers = new Set(
    lines.flatMap(line => {
      const isBack = line.voice === 'manual' || fateOf(line) === 'verbatim' || fateOf(line) === 'reworded'
      return isBack ? (links.replacedBy.get(line.id) ?? []) : []
    }),
  )
  const rankOf = (line: Line): number => {
    const { id, weight, voice, pinned } = line
    if (voice === 'manual') return TIER.anchor - id / 1e6
    if (pinned) return TIER.pinned
    // A withdrawal shares its words with what it withdraws, so it would seem to be in the summary too.
    const seemsKept = fateOf(line) === 'reworded' && !links.withdrawals.has(id)
    if (revivers.has(id) && !seemsKept) return TIER.revived + weight
    if (judged.includes(id)) return TIER.judged - judged.indexOf(id)
    const doublings = Math.log2(Math.max(1, estimateTokens(line.text) / USUAL_TOKENS))
    const burden = (Math.min(MOST_BURDENS, new Set(links.needs.get(id)).size) + doublings * 2) * BURDEN
    const own = weight + URGENCY[fateOf(line)] - (links.replacedBy.has(id) ? WEIGHTS.premise : 0) - burden
    if (links.withdrawals.has(id) && weight > 0) return Math.max(own, WITHDRAWAL)
    return links.strays.has(id) && weight > WEIGHTS.question ? Math.max(own, WITHDRAWAL - burden) : own
  }
  const ranks = new Map(lines.map(line => [line, rankOf(line)]))
  return lines.toSorted((a, b) => (ranks.get(b) as number) - (ranks.get(a) as number) || b.id - a.id)
}

/** One limit, and what a line takes of it. */
export interface Limit {
  readonly room: number
  costOf(line: Line): number
}

/**
 * Takes each of `wanted` that fits together with all that it needs. Returns those groups in the order of their taking,
 * so that any start of the list is complete too.
 */
export function fill(
  wanted: readonly Line[],
  { lines, links }: Pick<Assessment, 'lines' | 'links'>,
  limits: readonly Limit[],
): Line[][] {
  const byId = new Map(lines.map(line => [line.id, line]))
  const taken = new Set<Line>()
  const groups: Line[][] = []
  let left = limits.map(({ room }) => room)
  for (const first of wanted) {
    if (taken.has(first)) continue
    const group = new Set([first])
    let after = left
    for (const line of group) {
      after = after.map((room, nth) => room - (limits[nth] as Limit).costOf(line))
      if (after.some(room => room < 0)) break
      for (const id of links.needs.get(line.id) ?? []) {
        const needed = byId.get(id)
        if (needed && !taken.has(needed)) group.add(needed)
      }
    }
    if (after.some(room => room < 0)) continue
    left = after
    for (const line of group) taken.add(line)
    groups.push([...group])
  }
  return groups
}

/** If all the user's own words fit, no other voice takes their room. */
export function usersFirst(wanted: readonly Line[], limits: readonly Limit[]): Line[] {
  const isOwn = (line: Line): boolean => line.voice === 'manual' || (line.voice === 'user' && !isPaste(line))
  const own = wanted.filter(isOwn)
  const allFit = limits.every(({ room, costOf }) => own.reduce((sum, line) => sum + costOf(line), 0) <= room)
  return allFit ? [...own, ...wanted.filter(line => !isOwn(line))] : [...wanted]
}
