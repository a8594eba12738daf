import { shorten } from '../base/text.js'
import { essenceOf, fold, sharedWeight, termsOf, totalWeight } from '../content/words/terms.js'
import { WITHDRAWAL } from '../content/words/turns.js'
import type { LostPremise } from '../contract/strategies/anchors.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Line } from './book.js'
import { type Evidence, type Links, linksAmong } from './corrections.js'
import { isPaste } from './gather.js'
import { type Fate, isLost, Remains } from './remains.js'

/** What is known of each line once something has left the model's sight. */
export interface Assessment {
  /** In the order in which they were said. */
  readonly lines: readonly Line[]
  /** The lines that the model still has word for word. */
  readonly inSight: ReadonlySet<number>
  readonly links: Links
  fateOf(line: Line): Fate
}

export interface Scene {
  readonly summary: string
  /** The texts that the model still sees beside the summary. */
  readonly messages: readonly string[]
  readonly drafts: readonly string[]
  readonly confirmations: Evidence['confirmations']
  /** The host has said which of the messages that stay come before the hidden ones. */
  readonly knowsOrder: boolean
}

/** What a fate adds to a line's weight in a report. */
const ODDS: Record<Fate, number> = {
  number: 0.5,
  negation: 0.5,
  missing: 0,
  doubtful: -0.5,
  hinted: -1.5,
  reworded: -Infinity,
  verbatim: -Infinity,
}
const QUOTE_CHARS = 200
/** A report reads no further than this. */
const MOST_REPORTED = 200

/** `later` are the user's lines that stay in sight after the hidden ones. They matter only if they change one of those. */
export function assess(said: readonly Line[], later: readonly Line[], scene: Scene): Assessment {
  const hidden = lastOfEach(said)
  const statements = hidden.flatMap(line => (isPaste(line) || line.voice === 'manual' ? [] : line.text))
  const remains = new Remains(scene.summary, scene.messages, statements, scene.drafts)
  const fates = new Map<number, Fate>(later.map(({ id }) => [id, 'verbatim']))
  for (const line of hidden)
    fates.set(line.id, isPaste(line) ? 'missing' : remains.fateOf([line.question ?? [], line.text].flat().join(' ')))
  const lines = [...hidden, ...later]
  return {
    lines,
    inSight: new Set(lines.flatMap(({ id }) => (fates.get(id) === 'verbatim' ? id : []))),
    links: linksAmong(lines, {
      unplaced: new Set(scene.knowsOrder ? [] : later.map(({ id }) => id)),
      confirmations: scene.confirmations,
      isSummarized: ({ id }) => fates.get(id) === 'reworded',
    }),
    fateOf: ({ id }) => fates.get(id) ?? 'missing',
  }
}

/** What was said twice stands where it was said last, so that it follows whatever came between. */
function lastOfEach(lines: readonly Line[]): Line[] {
  const keys = new Map(
    lines.map(({ id, voice, source, question, text }, nth) => {
      // Each "scratch that" is about the line before it.
      const about = WITHDRAWAL.test(fold(text)) ? lines[nth - 1]?.text : question
      return [id, JSON.stringify([voice, source, about, text.toLowerCase().replace(/\s+|[.。!！]$/g, '')])]
    }),
  )
  const last = new Map(lines.map(({ id }) => [keys.get(id), id]))
  const standing = (ids: readonly number[]): number[] => ids.flatMap(id => last.get(keys.get(id)) ?? [])
  const pinned = new Set(lines.flatMap(line => (line.pinned ? [keys.get(line.id)] : [])))
  return lines
    .filter(({ id }) => last.get(keys.get(id)) === id)
    .map(line => ({
      ...line,
      ...(pinned.has(keys.get(line.id)) && { pinned: true }),
      ...(line.changedBy && { changedBy: standing(line.changedBy) }),
      ...(line.linked && { linked: standing(line.linked) }),
    }))
}

export function premiseOf({ text, voice, source }: Line, fate: Fate): LostPremise {
  const change = isLost(fate) ? fate : 'missing'
  return { text: shorten(text, QUOTE_CHARS), voice, ...(source !== undefined && { source }), change }
}

/** The lines that are likely both a premise and lost, the likeliest first, and each premise once. */
export function likeliestLosses({ lines, links, fateOf }: Assessment, anchors: readonly string[]): Line[] {
  const odds = (line: Line): number => {
    const fate = fateOf(line)
    return line.weight + ODDS[fate]
  }
  const stands = ({ id, voice }: Line): boolean =>
    voice !== 'manual' && !links.replacedBy.has(id) && !links.withdrawals.has(id)
  const taken = anchors.map(termsOf)
  const essences = new Set(anchors.map(essenceOf))
  return lines
    .filter(line => stands(line) && odds(line) >= WEIGHTS.premise)
    .sort((a, b) => odds(b) - odds(a))
    .slice(0, MOST_REPORTED)
    .filter(({ text }) => {
      const terms = termsOf(text)
      const least = (other: typeof terms): number =>
        0.8 * Math.max(totalWeight(terms) / 2, Math.min(totalWeight(terms), totalWeight(other)))
      const repeats = essences.has(essenceOf(text)) || taken.some(other => sharedWeight(terms, other) >= least(other))
      if (!repeats) taken.push(terms)
      return !repeats
    })
}
