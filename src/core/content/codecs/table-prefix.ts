import { type Json, stringValue } from '../json/parse.js'
import type { Column } from './table-columns.js'

const SHORTEST_PREFIX = 16
/** Characters that a prefix must save in all, to pay for the line that declares it. */
const LEAST_SAVING = 60
/** Each cell pays about this many characters for the mark that stands for the prefix. */
const MARK_CHARS = 4
const URL_OR_PATH = /^"(?:[a-z][a-z+]*:\/\/|\/|[A-Za-z]:\\\\|[\w.-]+\/)/
const ID_OR_NAME = /(?:^|[^a-z])(?:ids?|u?uid|guid|arn|key|name)$|name$/i
const CAMEL_CASE_ID = /[a-z](?:Ids?|ID|Arn|ARN|Key)$/

/** A URL or path that can stand in a cell without quotes. */
export function pathText(value: Json | undefined): string | undefined {
  if (typeof value !== 'string' || !URL_OR_PATH.test(value)) return undefined
  const text = stringValue(value)
  return /[,"\x00-\x1f\p{Surrogate}]|\s$/u.test(text) ? undefined : text
}

/** The start, up to a separator, that saves most among a column's URLs or paths. Ids and names always stay whole. */
export function sharedPrefix({ path, values }: Column): string | undefined {
  const key = path.at(-1) as string
  if (!pathText(values.find(value => value !== undefined && value !== 'null'))) return undefined
  if (ID_OR_NAME.test(key) || CAMEL_CASE_ID.test(key)) return undefined
  const texts = values
    .map(pathText)
    .filter(text => text !== undefined)
    .sort()
  // A prefix of more than half of the texts is a prefix of the middle one.
  const middle = (texts[texts.length >> 1] as string).slice(0, 500)
  let best: { prefix?: string; saving: number } = { saving: LEAST_SAVING }
  for (const { index } of middle.matchAll(/[/\\]/g)) {
    const prefix = middle.slice(0, index + 1)
    if (prefix.length < SHORTEST_PREFIX) continue
    const saving = (texts.filter(text => text.startsWith(prefix)).length - 1) * (prefix.length - MARK_CHARS)
    if (saving > best.saving) best = { prefix, saving }
  }
  return best.prefix
}
