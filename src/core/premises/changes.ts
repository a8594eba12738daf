import { fold, sharedWeight, type Terms, termsOf, totalWeight } from '../content/words/terms.js'
import { NEGATION } from '../content/words/turns.js'

/** A clause of the summary. */
export interface Clause {
  readonly text: string
  readonly terms: Terms
  /** The terms of its whole sentence. */
  readonly around: Terms
  readonly isProgress: boolean
  /** The most that any one statement shares with it. */
  bestMatch: number
}

const DENIAL =
  /(?:不允许|不可以|不能|不许|不准|不得|不要|不会|不可|禁止|严禁|没有|(?<![分特区级类性告识])别|不|\b(?:never|not|no|cannot)\b|n't)([^,.;:!?。，；：！？]{2,40})/g
const REMOVAL = /[剔删隐]|排除|去掉/
const LEAVING_OUT = /剔|排除|去掉|不含|不算|不计|\b(?:exclud|strip|omit|leave out)/
const TAKING_IN = /(?<!不)(?:包含|包括|计入|纳入|保留)|(?<!not |n't |never )\b(?:includ|retain)/

/** How the clauses that tell of a premise differ from it, if they do. The closest comes first. */
export function changeIn(
  premise: string,
  clauses: readonly Clause[],
  wasSaid: (term: string) => boolean,
): 'number' | 'negation' | undefined {
  if (hasOtherNumber(termsOf(premise), clauses, wasSaid)) return 'number'
  return isReversed(
    fold(premise),
    clauses.map(({ text }) => fold(text)),
  )
    ? 'negation'
    : undefined
}

function numbersIn(terms: Terms): string[] {
  return [...terms.keys()].filter(term => term.startsWith('#'))
}

/** A number of the premise is gone, and where the summary tells of it stands one that is not the premise's. */
function hasOtherNumber(premise: Terms, clauses: readonly Clause[], wasSaid: (term: string) => boolean): boolean {
  const own = numbersIn(premise)
  // 4 p.m. is 16:00.
  const isSameHour = (number: string): boolean =>
    own.some(other => Math.abs(Number(other.slice(1)) - Number(number.slice(1))) === 12)
  const gone = own.filter(number => !clauses.some(({ terms }) => terms.has(number)))
  const isNew = (number: string, nth: number): boolean =>
    !premise.has(number) && !isSameHour(number) && (nth === 0 || !wasSaid(number))
  const replaced = gone.some(number => !clauses.some(({ around }) => around.has(number))) || gone.length === own.length
  return (
    own.length > 0 &&
    replaced &&
    clauses.some((clause, nth) => numbersIn(clause.terms).some(number => isNew(number, nth)))
  )
}

/** One side denies something that the other says in the same words, with no denial near. */
function isReversed(premise: string, clauses: readonly string[]): boolean {
  const denies = (text: string, other: string): boolean => {
    const said = termsOf(other)
    return [...text.matchAll(DENIAL)].some(match => {
      const denied = termsOf(match[1] as string)
      return totalWeight(denied) >= 1.5 && sharedWeight(denied, said) >= totalWeight(denied) * 0.6
    })
  }
  const closest = clauses[0] as string
  if (LEAVING_OUT.test(premise) && !TAKING_IN.test(premise) && TAKING_IN.test(closest) && !LEAVING_OUT.test(closest))
    return true
  // "Delete it" denies a thing, unless deleting is what the premise is about.
  const isDenial = (clause: string): boolean =>
    NEGATION.test(clause) || (REMOVAL.test(clause) && !REMOVAL.test(premise))
  if (NEGATION.test(premise)) return !clauses.some(isDenial) && clauses.some(clause => denies(premise, clause))
  // A rule is often put as a ban on its opposite ("stays here", "may not leave"), so here the words must be the same.
  return (
    sharedWeight(termsOf(premise), termsOf(closest)) >= totalWeight(termsOf(premise)) * 0.6 &&
    !/\b(?:stay|keep|remain)|留/.test(premise) &&
    denies(closest, premise)
  )
}
