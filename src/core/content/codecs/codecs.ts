import { type Locale, say } from '../../base/locale.js'
import { type JsonDocument, JsonReader } from '../json/parse.js'
import { ungroupMatches, ungroupPaths } from './listings.js'
import { TableReader } from './table-reader.js'
import { BELOW, INDENT } from './table-syntax.js'
import { renumber } from './thinned.js'

/** A decoder throws a `SyntaxError` for text that is not in its form. */
export type Codec = { legend(text: string, locale: Locale): string } & (
  | { readonly kind: 'exact'; decode(text: string): string }
  | { readonly kind: 'same-values'; decode(text: string): JsonDocument }
)

/** Explains only what the text uses. Decoding ignores legends, so their wording is free to change. */
function tableLegend(text: string, locale: Locale): string {
  const parts = [
    say(locale, 'CSV, empty cell = key absent', 'CSV，空单元格=无此键'),
    text.includes(`\n${INDENT}`) && say(locale, 'indented lines belong to the row above', '缩进行属于上一行'),
    text.includes(BELOW) && say(locale, `${BELOW} = given there`, `${BELOW}=值在缩进行`),
  ]
  return parts.filter(Boolean).join(say(locale, ', ', '，'))
}

function fixedLegend(en: string, zh: string): Codec['legend'] {
  return (_text, locale) => say(locale, en, zh)
}

const minifiedLegend = fixedLegend('white space removed', '已去除空白')

function linesOf(text: string): JsonDocument {
  const value = new TableReader(text).document()
  if (!Array.isArray(value)) throw new SyntaxError('JSON Lines that are no list')
  return { value, isLines: true }
}

/**
 * Every lossless form that was ever released. Decoders belong to the core, so that no strategy vouches for itself.
 * A changed form gets a new number here, and the old one stays.
 */
export const CODECS: ReadonlyMap<string, Codec> = new Map<string, Codec>([
  [
    'json/1',
    {
      kind: 'same-values',
      legend: minifiedLegend,
      decode: text => ({ value: new JsonReader(text).document(), isLines: false }),
    },
  ],
  [
    'jsonl/1',
    {
      kind: 'same-values',
      legend: minifiedLegend,
      decode: text => ({ value: text.split('\n').map(line => new JsonReader(line).document()), isLines: true }),
    },
  ],
  [
    'json-table/1',
    {
      kind: 'same-values',
      legend: tableLegend,
      decode: text => ({ value: new TableReader(text).document(), isLines: false }),
    },
  ],
  ['jsonl-table/1', { kind: 'same-values', legend: tableLegend, decode: linesOf }],
  [
    'lines/1',
    {
      kind: 'exact',
      legend: fixedLegend('most line numbers left out; N→ starts line N', '多数行号已省略，N→ 表示第 N 行'),
      decode: renumber,
    },
  ],
  ['grep/1', { kind: 'exact', legend: fixedLegend('grouped by file', '按文件分组'), decode: ungroupMatches }],
  [
    'paths/1',
    {
      kind: 'exact',
      legend: fixedLegend('indented names are in the folder above them', '缩进的名称位于其上方的目录中'),
      decode: ungroupPaths,
    },
  ],
])
