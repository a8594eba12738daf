import fc from 'fast-check'

/** `FUZZ_SCALE=50` makes a longer run of it. */
export const runs = count => ({ numRuns: count * Number(process.env.FUZZ_SCALE ?? 1) })
/** Evenly spread, where fast-check would favour the ends. */
const place = fc.noBias(fc.nat(1_000_000))

/** One of the texts, with a few stretches cut out or replaced by fragments. */
export function mutated(texts, fragments) {
  const edit = fc.tuple(place, fc.constantFrom(0, 0, 1, 1, 2, 30), fc.constantFrom('', ...fragments))
  return fc.tuple(texts, fc.array(edit, { maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((now, [where, cut, fragment]) => {
      const at = where % (now.length + 1)
      return now.slice(0, at) + fragment + now.slice(at + cut)
    }, text),
  )
}

export const JSON_BITS = [...'"\\,:[]{}01-.eE \n\t\0\ufeff\ud800', '\\u00', '\\"', 'null', '""']

export const LOG_BITS = [
  ...['\n', '\r', '\r\n', '\t', ' 50% ', '错误：', '\x1b[31m', '\x1b[', '\x1b]0;', ' ERROR ', ' status=503 ', '::'],
  ...['\n    at run (/srv/app/main.js:1:2)\n', '\nTraceback (most recent call last):\n', '\n___ test ___\n'],
]

const unprintable = { toString: 1, valueOf: 1 }
export const ODD_VALUES = fc.oneof(
  fc.constantFrom(undefined, null, '', -1, [], [null], {}, unprintable, [unprintable], { length: unprintable }),
  fc.constantFrom('user', 'assistant', 'tool', 'tool_use', 'tool_result', 'request/header', 'constructor'),
)

const slotsOf = value =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap(key => [[value, key], ...slotsOf(value[key])])
    : []

/** One of the `sources`, and as `value` a copy with other values in a few of its fields, at any depth. */
export function withValues(sources, values) {
  return fc.tuple(sources, fc.array(fc.tuple(place, values), { maxLength: 4 })).map(([source, edits]) => {
    const value = structuredClone(source)
    const slots = slotsOf(value)
    for (const [where, other] of edits) {
      const [holder, key] = slots[where % slots.length]
      holder[key] = other
    }
    return { source, value }
  })
}
