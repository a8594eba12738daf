import type { Json, JsonObject } from './parse.js'

export function isObject(value: Json | undefined): value is JsonObject {
  return value instanceof Map
}

/** JSON without white space. `writeChild` lets a caller spell the values inside differently. */
export function minify(value: Json, writeChild: (child: Json) => string = minify): string {
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return `[${value.map(item => writeChild(item)).join(',')}]`
  let members = ''
  value.forEach((member, key) => {
    members += `${members && ','}${JSON.stringify(key)}:${writeChild(member)}`
  })
  return `{${members}}`
}

/** Equal values, numbers as spelt. The order of an object's keys does not count. */
export function sameValues(a: Json, b: Json | undefined): boolean {
  if (typeof a === 'string') return a === b
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => sameValues(item, b[i]))
  if (!isObject(b) || a.size !== b.size) return false
  let same = true
  // Unlike an iterator, this makes no pair for each member.
  a.forEach((member, key) => {
    same &&= sameValues(member, b.get(key))
  })
  return same
}
