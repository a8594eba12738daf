// Inputs that are hard on memory: many lines, many values or many kinds for their size. Each takes a size in characters.
import { clock, TEXTS, word } from './inputs.mjs'

/** As many of the pieces as fit the size. */
function filled(size, piece, between = '\n') {
  const pieces = []
  for (let length = 0; length < size; length += pieces.at(-1).length + between.length) pieces.push(piece(pieces.length))
  return pieces.join(between)
}
const inLog = body => `${TEXTS.log(400)}\n${body}\n${TEXTS.log(400)}`
const list = (size, piece) => `[${filled(size, piece, ',')}]`
const HUNK = 'diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n'

export const SHAPES = {
  'a service log': size => filled(size, n => `${clock(n)} INFO served /items/${n} status=200 in ${n % 9} ms`),
  'a Chinese log': size => filled(size / 1.5, n => `${clock(n)} INFO 订单 ${n} 处理完成，耗时 ${n % 9} ms`),
  'distinct messages': size =>
    filled(size, n => `${clock(n)} INFO ${[7, 13, 1, 3, 11].map(k => word(n * k + 9999)).join(' ')} began`),
  'distinct messages of many words': size => filled(size, n => `INFO ${[...word(n + 1e8).repeat(4)].join(' ')}`),
  'distinct errors': size => filled(size, n => `${clock(n)} ERROR ${word(n)} failed at /srv/${word(n)}/a.js`),
  'short errors': size => filled(size, n => `ERROR ${word(n)}`),
  'shortest distinct errors': size => filled(size, n => `ERROR ${word(n + 1e6)} at ${word(n + 1e7)}`),
  'shortest distinct messages': size => filled(size, n => `INFO ${word(n + 1e6)} ${word(n + 1e7)} done`),
  'fairly short distinct errors': size =>
    filled(size, n => `ERROR ${word(n + 1e6)} at ${word(n + 1e7)} while it was saving`),
  'errors with ids': size => filled(size, n => `${clock(n)} ERROR request ${n} failed: timed out`),
  'short log lines': size => filled(size, n => `ok ${n} - case ${n % 50}`),
  'a log of figures': size => filled(size, n => `INFO ${filled(80, k => `${(n + k) % 10}`, ' ')}`),
  'a log with redraws': size => inLog(filled(size, n => `INFO ${n % 10}%`, '\r')),
  'a log with blank lines': size => inLog('\n'.repeat(size)),
  'blank lines': size => '\n'.repeat(size),
  'lines of two letters': size => filled(size, n => word(26 + (n % 600))),
  'lines of four letters': size => filled(size, n => word(17_576 + (n % 400_000))),
  'one line': size => filled(size, n => `${word(n)}_${n}`, ' '),
  'JSON records': size => list(size, id => JSON.stringify({ id, name: `p${id}`, stock: { shelf: id % 7 } }, null, 1)),
  'minified JSON records': size => list(size, id => JSON.stringify({ id, name: `p${id}`, stock: { shelf: id % 7 } })),
  'JSON Lines': size => filled(size, n => `{"a":${n},"b":${n % 9}}`),
  'JSON with distinct keys': size => list(size, n => `{"${word(n)}": ${n}}`),
  'smallest records': size => list(size, n => `{"a":${n + 1e5},"b":1}`),
  'a map of records': size => `{${filled(size, n => `"${word(n + 1e5)}":{"v":${n % 900}}`, ', ')}}`,
  'long distinct keys': size => list(size, n => `{"${word(n).padEnd(48, '_')}": ${n}}`),
  'a map of numbers': size => `{${filled(size, n => `"${word(n)}": 1`, ',')}}`,
  'empty objects': size => list(size, () => '{}'),
  'nested lists': size => list(size, n => `[[${n % 9}], []]`),
  'a list of numbers': size => list(size, n => ` ${n % 999}`),
  'a diff': size => TEXTS.diff(size / 26),
  'a diff of short lines': size =>
    `${HUNK}${filled(size, n => `@@ -${n * 9 + 1},5 +${n * 9 + 1},5 @@\n a\n b\n-c\n+d\n e\n f`)}\n`,
  'search results': size => TEXTS.listing(size / 75),
  'short paths': size => filled(size, n => `${word(n >> 3)}/${word(n)}.js`),
  'compiler messages': size =>
    filled(size, n => `src/${word(n >> 4)}.ts(${n},1): error TS2304: Cannot find name '${word(n)}'.`),
  'a table': size => TEXTS.table(size / 24),
  'numbered lines': size => filled(size, n => `${String(n + 1).padStart(7)}\tx = ${n % 9}`),
  'source code': size => TEXTS.code(size / 26),
}
