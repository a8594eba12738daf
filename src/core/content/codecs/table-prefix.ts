import type { Json } from '../json/object.js'
import { stringValue } from '../json/parse.js'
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
function pathText(value: Json | undefined): string | undefined {
  if (typeof value !== 'string' || !URL_OR_PATH.test(value)) return undefined
  if (!value.includes('\\'))
    return value.includes(',') || /\s/.test(value.at(-2) as string) ? undefined : value.slice(1, -1)
  const text = stringValue(value)
  return /[,"\x00-\x1f\p{Surrogate}]|\s$/u.test(text) ? undefined : text
}

export interface Prefixed {
  readonly prefix: string
  /** For each row whose value has the prefix, the rest of it. */
  readonly rests: readonly (string | undefined)[]
}

/** The start, up to a separator, that saves most among a column's URLs or paths. Ids and names always stay whole. */
export function sharedPrefix({ path, values }: Column): Prefixed | undefined {
  const key = path.at(-1) as string
  if (!pathText(values.find(value => value !== undefined && value !== 'null'))) return undefined
  if (ID_OR_NAME.test(key) || CAMEL_CASE_ID.test(key)) return undefined
  const all = values.map(pathText)
  const texts = all.filter(text => text !== undefined)
  // A prefix of more than half of the texts is a prefix of the middle one.
  const middle = (texts.toSorted()[texts.length >> 1] as string).slice(0, 500)
  const agreeing = all.map(text => (text === undefined ? 0 : sharedLength(text, middle)))
  let [length, mostSaved] = [0, LEAST_SAVING]
  for (let end = SHORTEST_PREFIX; end <= middle.length; end++) {
    if (middle[end - 1] !== '/' && middle[end - 1] !== '\\') continue
    const saved = agreeing.reduce((count, chars) => count + Number(chars >= end), -1) * (end - MARK_CHARS)
    if (saved > mostSaved) [length, mostSaved] = [end, saved]
  }
  if (length === 0) return undefined
  const rests = all.map((text, row) => ((agreeing[row] as number) >= length ? text?.slice(length) : undefined))
  return { prefix: middle.slice(0, length), rests }
}

function sharedLength(a: string, b: string): number {
  const most = Math.min(a.length, b.length)
  let length = 0
  while (length < most && a.charCodeAt(length) === b.charCodeAt(length)) length++
  return length
}
