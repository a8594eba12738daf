import { type Context, createContext, runInContext } from 'node:vm'
import { InputError, messageOf } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import type { RecallRequest } from '../contract/tools.js'

const SEARCH_TIMEOUT_MS = 1000
const MS_A_LINE = 0.02

/** The offsets at which a line matches, for each line that does. */
export type Matches = Map<number, number[]>

export type Searcher = (lines: readonly string[]) => Matches

export const asPattern = (literal: string): string => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/**
 * Looks for the request's `pattern`, or else its `query`. A pattern that backtracks for too long is stopped. The time
 * is for all the texts together, and grows with those that are done.
 */
export function searcherOf(
  { pattern, query = '' }: Pick<RecallRequest, 'pattern' | 'query'>,
  locale: Locale,
): Searcher {
  const expression = compile(pattern ?? asPattern(query), locale)
  if (pattern === undefined) return lines => matchesOf(lines, expression)
  let timeLeft = SEARCH_TIMEOUT_MS
  return lines => {
    const scan = (): Matches => {
      const start = performance.now()
      const matches = matchesOf(lines, expression)
      timeLeft += lines.length * MS_A_LINE - (performance.now() - start)
      return matches
    }
    return timeLeft < 1 ? refuseSlow(locale) : withinTime(scan, Math.ceil(timeLeft), locale)
  }
}

export function matchesOf(lines: readonly string[], expression: RegExp): Matches {
  const matches: Matches = new Map()
  lines.forEach((line, index) => {
    if (line.search(expression) === -1) return
    const found = Array.from(line.matchAll(expression)).filter((match, nth) => nth === 0 || match[0] !== '')
    matches.set(
      index,
      found.map(match => match.index),
    )
  })
  return matches
}

/** Alternatives, wildcards, anchors, escapes, classes and counts. A dot or a bracket alone is common in plain text. */
const PATTERN_SYNTAX = /[|*?]|^\^|\$$|\\[dwsb.([]|[.)\]]\+|\[\^?\w-\w|\[\w{1,9}\]|\{\d+,?\d*\}|\{\w+,\w/i

/** A model that takes `query` for a pattern would conclude from no match that the text is not there. */
export function adviceOnNoMatch({ pattern, query = '' }: RecallRequest, locale: Locale): string | undefined {
  if (pattern !== undefined || !PATTERN_SYNTAX.test(query)) return undefined
  return say(
    locale,
    '"query" is searched literally, and this one looks like a pattern. Pass a regular expression as "pattern" instead; a glob\'s * is .* there.',
    '"query" 按字面查找，而它看起来像模式。请改用 "pattern" 传入正则；通配符 * 应写作 .*。',
  )
}

/** Tests whole texts, under the same guard. */
export function matcherOf(pattern: string, locale: Locale): (text: string) => boolean {
  const { source, flags } = compile(pattern, locale)
  const expression = new RegExp(source, `${flags}m`)
  return text => withinTime(() => text.search(expression) !== -1, SEARCH_TIMEOUT_MS * (1 + (text.length >> 20)), locale)
}

let sandbox: Context | undefined

function withinTime<T>(work: () => T, timeout: number, locale: Locale): T {
  sandbox ??= createContext()
  sandbox.work = work
  try {
    return runInContext('work()', sandbox, { timeout })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    return refuseSlow(locale)
  } finally {
    sandbox.work = undefined
  }
}

function refuseSlow(locale: Locale): never {
  throw new InputError(
    say(
      locale,
      'The pattern takes too long. Use a simpler one, or "query".',
      '该正则耗时过长。请简化，或改用 "query"。',
    ),
  )
}

function compile(source: string, locale: Locale): RegExp {
  try {
    return new RegExp(source.replace(/^\(\?i\)/, ''), source.includes('\\p{') ? 'giu' : 'gi')
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1)
    throw new InputError(
      say(
        locale,
        `The pattern is not valid: ${cause}. Use "query" for plain text.`,
        `正则无效：${cause}。纯文本请用 "query"。`,
      ),
    )
  }
}
