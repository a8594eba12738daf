import { type Locale, say } from '../../base/locale.js'
import { type JsonDocument, JsonReader } from '../json/parse.js'
import { BareReader } from './bare-reader.js'
import { ungroupMatches, ungroupPaths } from './listings.js'
import { TableReader } from './table-reader.js'
import { BELOW, INDENT, SAME_AS } from './table-syntax.js'
import { TEXT_CODECS } from './text-codecs.js'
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

function bareLegend(text: string, locale: Locale): string {
  const repeats = text.includes(`,${SAME_AS}`) || text.includes(`: ${SAME_AS}`)
  const parts = [
    text.includes('\n') && tableLegend(text, locale),
    /\{(?:[^\s{}=]+|"[^"{]*")=/.test(text) && say(locale, '{k=v k=v} is an object', '{k=v k=v} 是对象'),
    /\[[^\s"{}[\],]+ /.test(text) && say(locale, '[a b] is a list of 2', '[a b] 是两项的列表'),
    repeats &&
      say(locale, `${SAME_AS}X = this field of the row that starts with X`, `${SAME_AS}X=以 X 开头那一行的同一字段`),
  ]
  return parts.filter(Boolean).join(say(locale, ', ', '，')) || say(locale, 'quotes removed', '已去除引号')
}

function fixedLegend(en: string, zh: string): Codec['legend'] {
  return (_text, locale) => say(locale, en, zh)
}

const minifiedLegend = fixedLegend('white space removed', '已去除空白')

function bareDocument(text: string): JsonDocument {
  return { value: new BareReader(text).document(), isLines: false }
}

function linesOf(reader: TableReader): JsonDocument {
  const value = reader.document()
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
      decode: text => ({ value: JsonReader.lines(text.split('\n')), isLines: true }),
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
  [
    'lines/1',
    {
      kind: 'exact',
      legend: fixedLegend('most line numbers left out; N→ starts line N', '多数行号已省略，N→ 表示第 N 行'),
      decode: renumber,
    },
  ],
  ['jsonl-table/1', { kind: 'same-values', legend: tableLegend, decode: text => linesOf(new TableReader(text)) }],
  ['json/2', { kind: 'same-values', legend: bareLegend, decode: bareDocument }],
  ['json-table/2', { kind: 'same-values', legend: bareLegend, decode: bareDocument }],
  ['jsonl-table/2', { kind: 'same-values', legend: bareLegend, decode: text => linesOf(new BareReader(text)) }],
  ['grep/1', { kind: 'exact', legend: fixedLegend('grouped by file', '按文件分组'), decode: ungroupMatches }],
  [
    'paths/1',
    {
      kind: 'exact',
      legend: fixedLegend('indented names are in the folder above them', '缩进的名称位于其上方的目录中'),
      decode: ungroupPaths,
    },
  ],
  ...TEXT_CODECS,
])
