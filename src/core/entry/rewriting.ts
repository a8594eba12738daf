import { SHORTEST_ID, writeMarker } from '../base/marker.js'
import type { Document } from '../content/document.js'
import type { Segment } from '../content/segments.js'
import type { Attempt } from '../contract/attempt.js'
import type { RewriteFacts } from '../contract/events/session.js'
import type { Draft, Refinement } from '../contract/strategies/composer.js'
import { isComposer, MOST_POINTED_CHARS } from '../contract/strategies/composer.js'
import type { EntryStrategy } from '../contract/strategies/entry.js'
import type { Proposal } from '../contract/strategies/proposal.js'
import { askEach } from '../gate/ask-each.js'
import type { Composition, Part } from '../gate/assemble.js'
import { assemble, shownRows } from '../gate/assemble.js'
import { admit } from '../gate/gate.js'
import { layoutOf } from '../gate/layout.js'
import { checkRefinement } from '../gate/pointers.js'
import type { ActiveStrategy } from '../policy/registry.js'
import type { Circumstances, EntryRules } from './circumstances.js'
import type { Contest, Passed } from './contest.js'
import { firstToPass, LEAST_SAVED_TOKENS } from './contest.js'
import type { Examined, KeyedResult } from './tool-result.js'
import { examinePart } from './tool-result.js'

/** A rewrite of a whole result that saves enough. */
export interface Winner {
  readonly facts: RewriteFacts
  /** For a pointer that stands for all of the result, the key of its target. */
  readonly target?: string
  /** The text for the model, once the archive has given the original its id. */
  textFor(id: string): string
}

export type Strategies = readonly ActiveStrategy<EntryStrategy>[]

/** What one strategy did to a result. */
interface Share {
  readonly strategy: string
  readonly kind: Proposal['kind']
  readonly saved: number
}

const WEAKEST_FIRST: readonly Proposal['kind'][] = ['generated', 'excerpt', 'pointer', 'same-values', 'exact']
const LEAST_PART_CHARS = 300
/** No pointer stands for fewer rows, so shorter stretches need no record. */
const LEAST_SHOWN_ROWS = 3

/** The making of one result's rewrite: each segment goes to the first strategy that passes, and composers shorten what is left. */
export class Rewriting {
  readonly attempts: Attempt[] = []
  readonly #result: KeyedResult
  readonly #tokens: number
  /** The id that the archive gives the original, unless another text has taken it. */
  readonly #likelyId: string
  readonly #now: Circumstances
  readonly #rules: EntryRules
  readonly #shares: Share[] = []
  #composition: Composition
  /** Of the best text so far, and how to write that with a marker. */
  #best: { readonly tokens: number; write(id: string): string } | undefined

  constructor(result: KeyedResult, document: Document, tokens: number, now: Circumstances, rules: EntryRules) {
    this.#result = result
    this.#tokens = tokens
    this.#likelyId = result.digest.slice(0, SHORTEST_ID)
    this.#now = now
    this.#rules = rules
    this.#composition = { document, locale: now.locale, parts: [], runs: [], every: undefined }
  }

  get hasParts(): boolean {
    return this.#composition.parts.length > 0
  }

  /** Offers the result as one text. Returns the proposal that won it. */
  async askForWhole(strategies: Strategies, subject: Examined): Promise<Proposal | undefined> {
    const passed = await this.#ask(strategies, { subject, tokens: this.#tokens, marker: this.#marker(this.#likelyId) })
    if (!passed) return undefined
    const { proposal, text, tokensAfter } = passed
    const { input } = subject
    this.#composition = {
      ...this.#composition,
      parts: [{ from: 0, to: input.lines.length, input, layout: layoutOf(proposal, input) }],
    }
    this.#best = {
      tokens: tokensAfter,
      write: id => (id === this.#likelyId ? text : admit(proposal, subject, this.#marker(id))),
    }
    return proposal
  }

  /** Offers each segment by itself. Returns whether that gave a rewrite. */
  async askForParts(strategies: Strategies, segments: readonly Segment[]): Promise<boolean> {
    const parts: Part[] = []
    const marker = this.#marker(this.#likelyId)
    for (const segment of segments.filter(({ editable }) => !editable)) {
      const subject = examinePart(this.#result, this.#composition.document, segment, this.#now.locale)
      const { input } = subject
      if (input.text.length < LEAST_PART_CHARS) continue
      const tokens = this.#rules.tokens.count(`${marker}\n${input.text}`)
      const passed = await this.#ask(strategies, { subject, tokens, marker })
      if (passed) parts.push({ from: segment.from, to: segment.to, input, layout: layoutOf(passed.proposal, input) })
    }
    if (parts.length > 0 && this.#take({ ...this.#composition, parts }) > 0) return true
    this.#shares.length = 0
    return false
  }

  async compose(strategies: Strategies): Promise<void> {
    const { document } = this.#composition
    const { sources, faults } = this.#now
    let draft: Draft
    const attempts = await askEach(strategies, {
      faults,
      deadlineMs: this.#rules.policy.deadlineMs,
      onTurn: this.#rules.onTurn,
      texts: () => document.rows.map(row => row.text),
      ask: ({ strategy, context }) => {
        const shown = shownRows(this.#composition)
        const editsByLine = document.call.editsByLine || this.#now.editsByLine === true || sources?.editsByLine === true
        draft = Object.freeze({
          get rows() {
            return document.rows
          },
          hasNumbers: document.hasNumbers,
          isOpen: (row: number) => shown[row] === 1,
          sources: this.#result.text.length > MOST_POINTED_CHARS ? undefined : sources,
          editsByLine,
        })
        return isComposer(strategy) ? strategy.compose(draft, context) : undefined
      },
      take: (refinement: Refinement | undefined, { strategy }): undefined => {
        if (!refinement || ('every' in refinement && !draft.rows.some((row, at) => row.number && draft.isOpen(at))))
          return
        const saved = this.#take({ ...this.#composition, ...checkRefinement(refinement, draft) })
        if (saved > 0)
          this.#shares.push({ strategy: strategy.name, kind: 'runs' in refinement ? 'pointer' : 'exact', saved })
      },
    })
    this.#note(attempts)
  }

  winner(): Winner | undefined {
    const [best, shares, { runs, parts }] = [this.#best, this.#shares, this.#composition]
    if (!best) return undefined
    const { strategy } = shares.reduce((a, b) => (b.saved > a.saved ? b : a))
    const kind = WEAKEST_FIRST.find(each => shares.some(share => share.kind === each)) as Proposal['kind']
    const facts = { strategy, kind, tokensAfter: best.tokens }
    const [piece] = parts[0]?.layout.pieces ?? []
    const sources =
      piece?.as === 'pointer' ? [this.#now.sources?.get(piece.target) ?? []].flat() : runs.map(run => run.source)
    const pointsTo = [...new Set(sources)].map(({ key, name: { field }, version }) => ({
      key,
      version,
      ...(field !== undefined && { field }),
    }))
    const pointing = pointsTo.length > 0 && { pointsTo }
    if (piece?.as === 'pointer') return { facts: { ...facts, ...pointing }, target: piece.target, textFor: best.write }
    const shown = rangesOf(shownRows(this.#composition))
    return { facts: { ...facts, ...pointing, ...((shown.length > 0 || pointing) && { shown }) }, textFor: best.write }
  }

  async #ask(strategies: Strategies, contest: Contest): Promise<Passed | undefined> {
    const { passed, attempts } = await firstToPass(strategies, contest, this.#now, this.#rules)
    this.#note(attempts)
    if (passed)
      this.#shares.push({
        strategy: passed.strategy,
        kind: passed.proposal.kind,
        saved: contest.tokens - passed.tokensAfter,
      })
    return passed
  }

  /** One result counts once against a strategy, however many parts it has. */
  #note(attempts: readonly Attempt[]): void {
    const isNew = ({ strategy, verdict }: Attempt): boolean =>
      !this.attempts.some(each => each.strategy === strategy && each.verdict === verdict)
    this.attempts.push(...attempts.filter(isNew))
  }

  /** Goes on with a composition if it saves over the best so far. Returns that saving, or 0. */
  #take(composition: Composition): number {
    // A text that has lost nothing but line numbers gives no cause to recall.
    const isWhole = composition.parts.length === 0 && composition.runs.length === 0
    const write = (id: string): string | undefined => assemble(composition, this.#marker(id, !isWhole))
    const text = write(this.#likelyId)
    const tokens = text === undefined ? Infinity : this.#rules.tokens.count(text)
    const saved = (this.#best?.tokens ?? this.#tokens) - tokens
    if (text === undefined || saved < LEAST_SAVED_TOKENS) return 0
    this.#composition = composition
    this.#best = { tokens, write: id => (id === this.#likelyId ? text : (write(id) as string)) }
    return saved
  }

  #marker(id: string, advises = true): string {
    const { locale, canRecall } = this.#now
    return writeMarker({ id, bytes: Buffer.byteLength(this.#result.text), locale, canRecall: canRecall && advises })
  }
}

function rangesOf(shown: Uint8Array): [number, number][] {
  const ranges: [number, number][] = []
  for (let from = shown.indexOf(1); from !== -1; ) {
    const end = shown.indexOf(0, from)
    const to = end === -1 ? shown.length : end
    if (to - from >= Math.min(LEAST_SHOWN_ROWS, shown.length)) ranges.push([from, to])
    from = shown.indexOf(1, to)
  }
  return ranges
}
