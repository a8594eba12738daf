import { findTimestamp, withoutTimes } from './timestamps.js'

const HARD_FACT = new RegExp(
  [
    /\bhttps?:\/\/[^\s"'<>()[\]{}\\`|]+/,
    /(?<=`)[a-z][\w.-]* [^`\n]{1,200}(?=`)|(?<=^\$ |[Cc]ommand ['"])[^'"\n]{3,200}/,
    /(?<![\w./\\@~-])(?:[A-Za-z]:|~|\.{1,2})?(?:[/\\][\w@.\u4e00-\u9fff-]+){2,}/,
    /(?<![\w./\\@~\u4e00-\u9fff-])[\w@.\u4e00-\u9fff-]{1,200}(?:\/[\w@.\u4e00-\u9fff-]+)+(?<=\.[A-Za-z]\w{0,7})/,
    /(?<![\w.])v?\d+\.\d+\.\d+(?:-[a-z][\w.]*)?(?!\.?\d)/,
  ]
    .map(pattern => pattern.source)
    .join('|'),
  'g',
)

/** The paths, commands, versions and URLs on a line. */
export function hardFacts(line: string): string[] {
  const time = findTimestamp(line)
  const facts = (withoutTimes(line, time).match(HARD_FACT) ?? []).map(fact => fact.replace(/[.,:;]{1,3}$/, ''))
  // The line's own date, written again with dots, is no version.
  const date = time?.text.slice(0, 10).replace(/\D/g, '.')
  return facts.filter(fact => fact !== date)
}

/** Figures, and names that are more than plain words: what a writer could get wrong without it showing. */
export function details(text: string): string[] {
  const words = text.match(/[A-Za-z0-9_]+(?:[./-][A-Za-z0-9_]+)*/g) ?? []
  return words.filter(word => /[\d_]|[a-z][A-Z]|\w\w\.\w\w|\/\w+[/.]/.test(word))
}

/**
 * Says whether a text holds a phrase. Facts are first looked up among those that `extract` finds in the text, so that
 * checking thousands of them does not scan it thousands of times.
 */
export function finder(text: string, extract: (line: string) => string[]): (phrase: string) => boolean {
  let known: Map<string, boolean> | undefined
  return phrase => {
    known ??= new Map(
      text
        .split('\n')
        .flatMap(extract)
        .map(fact => [fact, true]),
    )
    if (!known.has(phrase)) known.set(phrase, text.includes(phrase))
    return known.get(phrase) as boolean
  }
}
