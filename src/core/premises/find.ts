import { digestOf, shorten } from '../base/text.js'
import { essenceOf, holds, loadScripts, sharedWeight, termsOf, totalWeight } from '../content/words/terms.js'
import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import type { Route } from '../contract/route.js'
import type { Model } from '../contract/services.js'
import type { Candidate, LostPremise, Passage } from '../contract/strategies/anchors.js'
import { askEach } from '../gate/ask-each.js'
import { demand } from '../gate/rejection.js'
import type { Runtime } from '../state/runtime.js'
import { judged } from './judge.js'
import { logistic, Remains } from './remains.js'

const QUOTE_CHARS = 200
/** At this weight a sentence is as likely a premise as not. Lighter ones than the least are not looked at. */
const WEIGHT = { even: 1, least: 0.4, toOdds: 2.5 }
/** How likely it must be that a sentence is both a premise and lost: to be reported, and to be put before the judge. */
const LIKELIHOOD = { reported: 0.33, judged: 0.1 }

export interface Loss {
  readonly route: Route
  readonly passages: readonly Passage[]
  readonly summary: string
  /** The texts that the model still sees beside the summary. */
  inSight(): readonly string[]
  readonly manual: readonly string[]
  /** Digests of the manual anchors that earlier compactions met. They are watched from then on. */
  readonly watched: ReadonlySet<string>
}

export interface Findings {
  /** Best first, and not cut to `maxAnchors`. */
  readonly lost: readonly LostPremise[]
  /** How many premises the hidden text held, lost or kept. */
  readonly premises: number
  readonly watched: readonly string[]
  readonly attempts: readonly Attempt[]
}

interface Pooled {
  readonly passage: Passage
  readonly text: string
  /** By strategy. */
  readonly weights: Map<string, number>
}

/** Pools the candidates of every extractor, checks them against what is still in sight, and ranks the lost. */
export async function findLost(
  loss: Loss,
  runtime: Runtime,
  faults: ReadonlyMap<string, number>,
  judge: Model | undefined,
): Promise<Findings> {
  const canHoldOne = ({ hidden, voice }: Passage): boolean => hidden && voice !== 'reference'
  if (loss.manual.length === 0 && !loss.passages.some(canHoldOne))
    return { lost: [], premises: 0, watched: [], attempts: [] }
  await loadScripts()
  const { pool, manual, attempts } = await gather(loss, runtime, faults)
  const digest = (anchor: string): string => digestOf(essenceOf(anchor)).slice(0, 16)
  const anchors = loss.manual.filter(anchor => manual.has(anchor) || loss.watched.has(digest(anchor)))
  const weighed = pool.map(entry => ({ ...entry, weight: [...entry.weights.values()].reduce((a, b) => a + b, 0) }))
  const ranked = distinct(
    weighed.filter(({ weight }) => weight >= WEIGHT.least).sort((a, b) => b.weight - a.weight),
    anchors,
  )
  if (ranked.length + anchors.length === 0) return { lost: [], premises: 0, watched: [], attempts }

  const drafts = loss.passages.flatMap(({ voice, text }) => (voice === 'assistant' ? text.slice(0, 2000) : []))
  const inSight = loss.inSight()
  const remains = new Remains(
    loss.summary,
    inSight,
    pool.map(({ text }) => text),
    drafts,
  )
  const visible = anchors.length === 0 ? '' : essenceOf([loss.summary, ...inSight].join('\nx\n'))
  const listed = anchors.flatMap((anchor): LostPremise[] => {
    const { change, likelihood } = remains.fateOf(anchor, true)
    return likelihood > 0 && !holds(visible, essenceOf(anchor))
      ? [{ text: shorten(anchor, QUOTE_CHARS), voice: 'manual', change }]
      : []
  })
  const found = ranked.flatMap(({ passage: { voice, source }, text, weight }) => {
    const fate = remains.fateOf(text)
    const likelihood = fate.likelihood * logistic((weight - WEIGHT.even) * WEIGHT.toOdds)
    if (likelihood < LIKELIHOOD.judged || voice === 'reference') return []
    const premise: LostPremise = {
      text: shorten(text, QUOTE_CHARS),
      voice,
      ...(source !== undefined && { source }),
      change: fate.change,
    }
    return [{ premise, likelihood, isSure: likelihood >= LIKELIHOOD.reported }]
  })
  found.sort((a, b) => b.likelihood - a.likelihood)
  const chosen =
    judge && found.length > 0
      ? await judged(
          found.map(({ premise }) => premise),
          loss.summary,
          judge,
        )
      : undefined
  const lost = [...listed, ...(chosen ?? found.filter(({ isSure }) => isSure).map(({ premise }) => premise))]
  const premises = anchors.length + ranked.filter(({ weight }) => weight >= WEIGHT.even).length
  return { lost, premises: Math.max(premises, lost.length), watched: anchors.map(digest), attempts }
}

async function gather(
  { passages, route, manual: list }: Loss,
  { strategies, policy }: Runtime,
  faults: ReadonlyMap<string, number>,
): Promise<{ pool: Pooled[]; manual: Set<string>; attempts: Attempt[] }> {
  const input = Object.freeze({
    passages: Object.freeze(passages),
    manual: Object.freeze([...list]),
    minAnchorLength: policy.minAnchorLength,
  })
  const pool = new Map<string, Pooled>()
  const manual = new Set<string>()
  const tries = await askEach(strategies.active('anchors', { route }), {
    faults,
    deadlineMs: policy.deadlineMs,
    ask: ({ strategy, context }) => strategy.extract(input, context),
    take(candidates: readonly Candidate[], { strategy }): undefined {
      for (const candidate of candidates) check(candidate, passages, list)
      for (const { passage: index, text, weight, manual: anchor } of candidates) {
        const passage = passages[index] as Passage
        if (!passage.hidden) continue
        if (anchor !== undefined) manual.add(anchor)
        if (anchor !== undefined || passage.voice === 'reference') continue
        const sentence = sentenceAround(text, passage) ?? text
        const entry = pool.get(`${index} ${sentence}`) ?? { passage, text: sentence, weights: new Map() }
        entry.weights.set(strategy.name, Math.max(weight, entry.weights.get(strategy.name) ?? -Infinity))
        pool.set(`${index} ${sentence}`, entry)
      }
    },
  })
  return { pool: [...pool.values()], manual, attempts: tries.filter(isFault) }
}

const lookups = new WeakMap<Passage, { readonly found: Map<string, string | undefined>; last: number }>()

/** Extractors go through a passage in order, so the search starts where the last one ended. */
function sentenceAround(words: string, passage: Passage): string | undefined {
  const { sentences } = passage
  const lookup = lookups.get(passage) ?? { found: new Map(sentences.map(sentence => [sentence, sentence])), last: 0 }
  lookups.set(passage, lookup)
  for (let step = 0; step < sentences.length && !lookup.found.has(words); step++) {
    const index = (lookup.last + step) % sentences.length
    if (!sentences[index]?.includes(words)) continue
    lookup.found.set(words, sentences[index])
    lookup.last = index
  }
  return lookup.found.get(words)
}

function check(
  { passage, text, weight, manual }: Candidate,
  passages: readonly Passage[],
  list: readonly string[],
): void {
  const source = passages[passage]
  demand(
    typeof text === 'string' && source && (sentenceAround(text, source) !== undefined || source.text.includes(text)),
    'it quotes words that are not in the passage',
  )
  demand(Number.isFinite(weight), 'a candidate has no weight')
  demand(manual === undefined || list.includes(manual), "it marks a candidate that is not on the user's list")
}

/** One item for a premise that was said twice, or that is on the user's list too. */
function distinct<Entry extends { readonly text: string }>(
  ranked: readonly Entry[],
  anchors: readonly string[],
): Entry[] {
  const taken = anchors.map(termsOf)
  return ranked.slice(0, 500).filter(({ text }) => {
    const terms = termsOf(text)
    const repeats = taken.some(
      other =>
        sharedWeight(terms, other) >=
        0.8 * Math.max(totalWeight(terms) / 2, Math.min(totalWeight(terms), totalWeight(other))),
    )
    if (!repeats) taken.push(terms)
    return !repeats
  })
}
