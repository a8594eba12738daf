import { type Step, toolStep } from './steps.js'

const lines = (count: number, line: (nth: number) => string): string =>
  Array.from({ length: count }, (_, nth) => line(nth)).join('\n')
const two = (number: number): string => String(number).padStart(2, '0')
const rows = (count: number): object[] =>
  Array.from({ length: count }, (_, id) => ({ id, name: `part ${id}`, price: id * 1.5, tags: ['new', 'boxed'] }))

/** One text of each kind that tools return. */
export const RESULTS: Readonly<Record<string, string>> = {
  JSON: JSON.stringify(rows(40), null, 2),
  'large JSON': JSON.stringify({ parts: rows(400) }, null, 2),
  log: lines(
    120,
    n =>
      `2026-01-05T10:${two(n >> 1)}:${two((n % 2) * 30)}Z ${n === 70 ? 'ERROR cannot open /srv/data/stock.db' : `INFO served item ${n} in ${n % 9} ms`}`,
  ),
  diff: `--- a/app.js\n+++ b/app.js\n@@ -1,41 +1,41 @@\n${lines(40, n => ` const step${n} = compute(${n})`)}\n-export default 1\n+export default 2\n`,
  diagnostics: lines(30, n => `source/orders${n >> 3}.c:${n + 1}:3: error: a value of this type cannot be assigned`),
  'line counts': lines(30, n => `  ${n + 10} /srv/shop/packages/server/source/routes/orders${n}.js`),
  listing: lines(60, n => `packages/server/source/routes/orders${n >> 4}.js:${n + 1}:  const order = load(${n})`),
  table: `id,name,price\n${lines(120, n => `${n},part ${n},${n * 2}`)}`,
  code: lines(
    40,
    n => `export function check${n}(value) {\n  const limit = readLimit(${n});\n  return value < limit;\n}`,
  ),
  prose: lines(
    90,
    n => `On day ${n} the team met, went through the open questions, and wrote down what it had learnt.`,
  ),
}

const eachLine = (text: string, change: (line: string) => string): string =>
  text
    .split('\n')
    .map((line, nth) => (nth % 3 === 2 ? change(line) : line))
    .join('\n')
/** After the last word of a line, where it leaves JSON valid. */
const withWord = (text: string, word: string): string =>
  eachLine(text, line => line.replace(/[a-z](?=[^a-z"]*"?[^a-z]*$)/i, `$&${word}`))

/** The ways in which real text differs from tidy text. */
export const VARIANTS: Readonly<Record<string, (text: string) => string>> = {
  'as it is': text => text,
  'with Chinese': text => withWord(text, '数据库连接'),
  'with emoji': text => withWord(text, '👩‍👩‍👧🚀'),
  'with CRLF': text => text.replace(/\r?\n/g, '\r\n'),
  'with ANSI colours': text => eachLine(text, line => `\x1b[31m${line}\x1b[0m`),
  emptied: () => '',
}

export const CONVERSATION: readonly Step[] = [
  { role: 'system', content: 'You are a careful assistant.' },
  {
    role: 'user',
    content: 'The API must stay on port 8443.\nNever edit src/legacy/billing.js.\n每批必须遵守「最多两百行」的规矩。',
  },
  ...Object.entries(RESULTS).flatMap(([kind, text]) => toolStep('bash', { command: `./show ${kind}` }, text)),
  { role: 'assistant', content: 'All is in order.' },
  { role: 'user', content: 'Good. Now tidy up.' },
  ...['cache', 'logs', 'builds', 'drafts', 'locks'].flatMap(what =>
    toolStep('bash', { command: `./tidy ${what}` }, 'Done.'),
  ),
  { role: 'assistant', content: 'Tidy.' },
  { role: 'user', content: 'Thanks.' },
]
