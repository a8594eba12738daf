import { DeadlineError, stopAfter } from '../base/deadline.js'
import { InputError, messageOf } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { asPattern } from '../base/text.js'
import type { RecallRequest } from '../contract/tools.js'
import { WorkerFault, type Workers } from '../contract/workers.js'
import { MATCH, type Matches, type Scan, type Scanned, scan } from './matches.js'

const SEARCH_TIMEOUT_MS = 1000
const LITERAL_TIMEOUT_MS = 60_000
const MS_A_LINE = 0.02
/** Most searches are done by then. The rest of one that is not goes to a worker. */
const MS_ON_THIS_THREAD = 15

export type Searcher = (lines: readonly string[]) => Matches | Promise<Matches>

/**
 * Looks for the request's `pattern`, or else its `query`. A pattern that backtracks for too long is stopped. The time
 * is for all the texts together, and grows with those that are done.
 */
export function searcherOf(
  { pattern, query = '' }: Pick<RecallRequest, 'pattern' | 'query'>,
  locale: Locale,
  workers: Workers,
): Searcher {
  const expression = compile(pattern ?? asPattern(query), locale)
  let [timeLeft, timeHere] = [pattern === undefined ? LITERAL_TIMEOUT_MS : SEARCH_TIMEOUT_MS, MS_ON_THIS_THREAD]
  const inWorker = async (asked: Scan): Promise<Scanned> => {
    try {
      return (await workers.run(MATCH, asked, { deadlineMs: asked.ms + SEARCH_TIMEOUT_MS }))?.output ?? scan(asked)
    } catch (error) {
      if (!(error instanceof WorkerFault)) throw error
      throw new InputError(say(locale, `The search failed: ${error.message}.`, `检索失败：${error.message}。`))
    }
  }
  return async lines => {
    const here = timeHere >= 1 ? scan({ lines, expression, ms: timeHere }) : undefined
    timeHere -= here?.ms ?? 0
    if (timeLeft < 1) refuseSlow(locale)
    const { matches, ms } = here?.matches ? here : await inWorker({ lines, expression, ms: timeLeft })
    timeLeft += lines.length * MS_A_LINE - ms
    return matches ?? refuseSlow(locale)
  }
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
  return text => {
    try {
      return stopAfter(
        () => text.search(expression) !== -1,
        SEARCH_TIMEOUT_MS * (1 + (text.length >> 20)),
        'the search',
      )
    } catch (error) {
      if (error instanceof DeadlineError) refuseSlow(locale)
      throw error
    }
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
