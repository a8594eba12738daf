import { withDigits } from './numerals.js'
import { meaningsIn } from './synonyms.js'

let simplify = (text: string): string => text
let loading: Promise<void> | undefined

/** Loads the table of Traditional characters. `fold` leaves them as they are until this has finished. */
export function loadScripts(): Promise<void> {
  loading ??= import('opencc-js/t2cn').then(({ Converter }) => {
    simplify = Converter({ from: 't', to: 'cn' })
  })
  return loading
}

/** One width, one case and one script. */
export function fold(text: string): string {
  const narrow = text.normalize('NFKC').toLowerCase().replaceAll('’', "'")
  return /[\u4e00-\u9fff]/.test(narrow) ? simplify(narrow) : narrow
}

/** A text without what may vary while it stays the same: script, width, case, numerals, spaces and punctuation. */
export function essenceOf(text: string): string {
  return withDigits(fold(text)).replace(/[^\p{L}\p{N}.]+|(?<!\d)\.|\.(?!\d)/gu, '')
}

/** Whether one essence holds another, and not as part of a longer number. */
export function holds(essence: string, part: string): boolean {
  for (let at = essence.indexOf(part); at !== -1 && part !== ''; at = essence.indexOf(part, at + 1)) {
    const runsOn = (edge: string | undefined, next: string | undefined): boolean =>
      /\d/.test(edge ?? '') && /\d/.test(next ?? '')
    if (!runsOn(part[0], essence[at - 1]) && !runsOn(part.at(-1), essence[at + part.length])) return true
  }
  return false
}

const EMPTY_CHARACTERS =
  /[的了着是在有和与及或就都也还又再才很太吧呢啊吗哦嘛呀啦么这那个些我你他她它们咱把被给让对从向为以之其而且但所不没无别要得会能可一来去说]/
const EMPTY_WORDS = new Set(
  (
    'a an the and or but so if as at by for from in into of off on onto out over to up with without than then that this these those there here it its ' +
    'i me my we us our you your he him his she her they them their is are was were be been being am do does did done has have had will would can could ' +
    'should must may might not no never any all every each some one just only also very really please what which who when where how why about before ' +
    'after get gets got go goes going like thing things s t d ll re ve m don doesn isn won ok okay oh yes user'
  ).split(' '),
)

function stemOf(word: string): string {
  return word.length <= 3 || /[\d_./]/.test(word)
    ? word
    : word
        .replace(/(?:ies|ied|y)$/, 'i')
        .replace(/(?:ing|ed|es|s|e)$/, '')
        .replace(/(.)\1$/, '$1')
        .slice(0, 7)
}

const WEIGHTS = { character: 0.8, pair: 0.5, word: 1.7, number: 2.2, meaning: 1.5 }

/** What a sentence is about, with a weight for each term. Numbers start with `#`. */
export type Terms = ReadonlyMap<string, number>

export function termsOf(sentence: string): Terms {
  const text = withDigits(fold(sentence))
  const terms = new Map<string, number>()
  const words = text.match(/[a-z][a-z\d_]*/g) ?? []
  for (const word of words) if (!EMPTY_WORDS.has(word)) terms.set(stemOf(word), WEIGHTS.word)
  for (const number of text.match(/\d+(?:\.\d+)?/g) ?? []) terms.set(`#${Number(number)}`, WEIGHTS.number)
  for (const run of text.match(/[\u3400-\u9fff\u3040-\u30ff\uac00-\ud7a3]+/g) ?? []) {
    for (let at = 0; at < run.length; at++) {
      if (EMPTY_CHARACTERS.test(run[at] as string)) continue
      terms.set(run[at] as string, WEIGHTS.character)
      if (at + 1 < run.length && !EMPTY_CHARACTERS.test(run[at + 1] as string))
        terms.set(run.slice(at, at + 2), WEIGHTS.pair)
    }
  }
  for (const word of text.match(/[\u00c0-\u1fff]{3,}/g) ?? []) terms.set(word.slice(0, 6), WEIGHTS.word)
  for (const meaning of meaningsIn(text, words)) terms.set(meaning, WEIGHTS.meaning)
  return terms
}

export function sharedWeight(a: Terms, b: Terms): number {
  let shared = 0
  for (const [term, weight] of a) if (b.has(term)) shared += weight
  return shared
}

export function totalWeight(terms: Terms): number {
  return sharedWeight(terms, terms)
}
