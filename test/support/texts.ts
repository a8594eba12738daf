export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
export const linesOf = (count, make) => times(count, make).join('\n')

export const clock = second => new Date(Date.UTC(2026, 2, 2, 9, 0, second)).toISOString().replace('.000', '')

export const records = (count = 30) =>
  times(count, i => ({ id: i + 1, name: `part-${i}`, price: i * 2.5, inStock: i % 3 > 0 }))
export const recordsJson = count => JSON.stringify(records(count), null, 2)

/** A service's log, with `special` lines in place of some of the routine ones. */
export function serviceLog(count = 120, special = {}) {
  return linesOf(count, i => `${clock(i)} ${special[i] ?? `INFO served /items/${i} status=200 in ${i % 9} ms`}`)
}

export function unifiedDiff(hunks = 6) {
  const context = (hunk, from) => times(3, i => ` const unchanged${hunk}_${from + i} = compute(${i}, options)`)
  const body = times(hunks, hunk => [
    `@@ -${hunk * 20 + 1},7 +${hunk * 20 + 1},7 @@ function step${hunk}()`,
    ...context(hunk, 0),
    `-  return old${hunk}`,
    `+  return fresh${hunk}`,
    ...context(hunk, 3),
  ])
  return [
    'diff --git a/app.js b/app.js',
    'index 1a2b3c4..5d6e7f8 100644',
    '--- a/app.js',
    '+++ b/app.js',
    ...body.flat(),
    '',
  ].join('\n')
}

export const sourceCode = (functions = 30) =>
  linesOf(functions, i =>
    [
      `export function check${i}(value) {`,
      `  const limit = readLimit('limit-${i}');`,
      `  if (value > limit) throw new RangeError('error: ${i} is over the limit in lib/check/limits.js');`,
      `  console.error('2026-03-02 09:00:00 ERROR check ${i} failed');`,
      '}',
    ].join('\n'),
  )

export const prose = (paragraphs = 30) =>
  linesOf(
    paragraphs,
    i => `On day ${i} the deploy failed with a fatal error, and the team wrote down why the warning had been missed.\n`,
  )

export const numbered = (text, gutter, from = 1) =>
  text
    .split('\n')
    .map((line, i) => gutter(from + i) + line)
    .join('\n')

export function taggedRead(path, text, { from = 1, footer } = {}) {
  const end = footer ?? `(End of file - total ${text.split('\n').length} lines)`
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered(text, n => `${n}: `, from)}\n\n${end}\n</content>`
}
