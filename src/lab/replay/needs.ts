import { addTo } from '../../core/base/groups.js'
import { stringsOf, stubbableArguments } from '../../core/content/call-arguments.js'
import { peel } from '../../core/content/envelope.js'
import type { Change } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { argumentText } from '../../core/contract/item.js'
import { sentText } from './sent-text.js'

const SHORTEST_LINE = 30

/** What a call could not have made up: identifiers, and whole lines of some length. */
function phrasesIn(text: string): string[] {
  const names = (text.match(/\w[\w.-]{4,98}\w/g) ?? []).filter(word => /[\d_.]|[a-z][A-Z]/.test(word))
  const isTelling = (line: string): boolean =>
    (line.length >= SHORTEST_LINE && line.includes(' ')) || (line.match(/[\u4e00-\u9fff]/g)?.length ?? 0) >= 10
  return [
    ...names,
    ...text
      .split('\n')
      .map(line => line.trim())
      .filter(isTelling),
  ]
}

/** A phrase that a step used, with the indexes of the results that had told it. */
export type Need = readonly [phrase: string, results: readonly number[]]

/** They do not depend on the policy, so trials of several policies share them. */
const needsByStep = new WeakMap<Item, readonly Need[]>()

/** Tells whether a step's calls used something that only a result or a long argument had told, and that was no longer in sight. */
export class Needs {
  readonly #said = new Set<string>()
  /** For each phrase, the indexes of the results that hold it. */
  readonly #read = new Map<string, number[]>()
  #learnt = 0

  /** `items` are the history before `step`, and `changes` how it went out. */
  judge(items: readonly Item[], changes: readonly Change[], step: Item): { isNeedy: boolean; missed: Need[] } {
    const needs = needsByStep.get(step) ?? this.#needsOf(items, step)
    needsByStep.set(step, needs)
    if (needs.length === 0) return { isNeedy: false, missed: [] }
    const changeAt = new Map(changes.map(change => [change.index, change]))
    const isWhole = (index: number): boolean => {
      const { kind, removed, calls } = changeAt.get(index) ?? {}
      return !removed && !calls && (kind === undefined || kind === 'exact' || kind === 'same-values')
    }
    const shows = (phrase: string, item: Item, index: number): boolean => {
      const change = changeAt.get(index)
      return [sentText(item, change), change?.before].some(text => text?.includes(phrase))
    }
    const inSight = ([phrase, results]: Need): boolean =>
      results.some(isWhole) || items.findLastIndex((item, index) => shows(phrase, item, index)) !== -1
    return { isNeedy: true, missed: needs.filter(need => !inSight(need)) }
  }

  #needsOf(items: readonly Item[], step: Item): Need[] {
    for (; this.#learnt < items.length; this.#learnt++) this.#learn(items[this.#learnt] as Item)
    const used = new Set(phrasesIn((step.calls ?? []).map(argumentText).join('\n')))
    return [...used].flatMap((phrase): Need[] => {
      const results = this.#read.get(phrase)
      return results && !this.#said.has(phrase) ? [[phrase, [...results]]] : []
    })
  }

  #learn(item: Item): void {
    const long = (item.calls ?? []).flatMap(call => stubbableArguments(call).map(({ text }) => text))
    const short = (item.calls ?? []).flatMap(({ args }) =>
      stringsOf(args)
        .map(({ text }) => text)
        .filter(text => !long.includes(text)),
    )
    if (item.role !== 'tool') for (const phrase of phrasesIn([item.text, ...short].join('\n'))) this.#said.add(phrase)
    const told = item.role === 'tool' ? peel(item.text, true).body : long.join('\n')
    for (const phrase of new Set(phrasesIn(told))) {
      addTo(this.#read, phrase, this.#learnt)
    }
  }
}
