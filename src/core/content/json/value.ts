import { type Json, JsonObject } from './object.js'

export function isObject(value: Json | undefined): value is JsonObject {
  return value instanceof JsonObject
}

/** JSON without white space. `writeChild` lets a caller spell the values inside differently. */
export function minify(value: Json, writeChild: (child: Json) => string = minify): string {
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return `[${value.map(item => writeChild(item)).join(',')}]`
  const members: string[] = []
  value.forEach((member, key) => void members.push(`${JSON.stringify(key)}:${writeChild(member)}`))
  return `{${members.join(',')}}`
}

/** The characters of a value's keys and scalars, which is about the length of its JSON. */
export function sizeOf(value: Json): number {
  if (typeof value === 'string') return value.length
  // Each member has a comma or the closing bracket after it.
  let size = 1
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item) + 1
  else
    for (let place = 0; place < value.size; place++)
      size += (value.keys.names[place] as string).length + 4 + sizeOf(value.values[place] as Json)
  return Math.max(2, size)
}

/** Equal values, numbers as spelt. The order of an object's keys does not count. */
export function sameValues(a: Json, b: Json | undefined): boolean {
  if (typeof a === 'string') return a === b
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false
    for (let nth = 0; nth < a.length; nth++) if (!sameValues(a[nth] as Json, b[nth])) return false
    return true
  }
  if (!isObject(b) || a.size !== b.size) return false
  const places = a.keys.placesIn(b.keys)
  for (let place = 0; place < a.size; place++) {
    const there = places ? (places[place] as number) : place
    const member = a.values[place] as Json
    if (
      there === -1 ||
      !(typeof member === 'string' ? member === b.values[there] : sameValues(member, b.values[there]))
    )
      return false
  }
  return true
}
