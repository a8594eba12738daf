import { bodyOf, type LogLine } from './lines.js'

/** A file's name on a line of its own, as ESLint, stylelint, yamllint, Pyright and PHP_CodeSniffer print it. */
const FILE_HEADING =
  /^(?:(?:FILE|File|FAIL|PASS|Checking|Linting):? +|==> )?(?:[A-Za-z]:)?[^\s:]{0,400}(?:[/\\][^:\t]{0,200}\.[A-Za-z]\w{0,7}|\.[A-Za-z]\w{0,7}|[/\\]\w+)(?::| <==| \([\d.]+ m?s\))?$/
const LONGEST_HEADING = 300
/** What stands under a heading is indented, or opens with a place that lacks the file. */
const UNDER_HEADING = /^(?:\s|$|-{5}|FOUND \d|(?:[Ll]ine |L)?\d+[:,]|[A-Z]: *\d)/

/**
 * For each line that stands under the name of a file, the index of that name. Without it, a reader of the excerpt would
 * give the line to whichever file was named last.
 */
export function headingsOf(lines: readonly LogLine[]): (number | undefined)[] {
  let heading: number | undefined
  return lines.map((line, index) => {
    const body = bodyOf(line)
    if (UNDER_HEADING.test(body)) return body.trim() === '' ? undefined : heading
    heading = body.length <= LONGEST_HEADING && FILE_HEADING.test(body) ? index : undefined
    return undefined
  })
}
