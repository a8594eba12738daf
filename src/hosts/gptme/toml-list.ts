import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser'
import { inputError } from '../../core/base/errors.js'

// Edits `plugins.paths` and `plugins.enabled` as text, so that all else in the file keeps its bytes.

export type PluginList = 'paths' | 'enabled'

const TABLE = 'plugins'
/** Ends the lines that we added, so that they alone go when the list is empty again. */
const OURS = ' # added by density-guard'

type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable

function parse(text: string): AST.TOMLProgram {
  try {
    // A space keeps the offsets right.
    return parseTOML(text.replace(/^\ufeff/, ' '))
  } catch (error) {
    if (!(error instanceof ParseError)) throw error
    // What is missing at the end of the file is reported on the empty line after it.
    const line = Math.min(error.lineNumber, text.trimEnd().split('\n').length)
    throw inputError({ en: `line ${line}: ${error.message}`, zh: `第 ${line} 行不是有效的 TOML（${error.message}）` })
  }
}

/** Every table and value, with its whole dotted name. */
function* namedNodes(holder: Holder, prefix = ''): Generator<[string, AST.TOMLTable | AST.TOMLContentNode]> {
  for (const node of holder.body) {
    const name = prefix + getStaticTOMLValue(node.key).join('.')
    const named = node.type === 'TOMLTable' ? node : node.value
    yield [name, named]
    if (named.type === 'TOMLTable' || named.type === 'TOMLInlineTable') yield* namedNodes(named, `${name}.`)
  }
}

function listIn(nodes: ReadonlyMap<string, AST.TOMLNode>, list: PluginList): AST.TOMLArray | undefined {
  const node = nodes.get(`${TABLE}.${list}`)
  if (node && node.type !== 'TOMLArray')
    throw inputError({
      en: `line ${node.loc.start.line}: "${list}" is not a list`,
      zh: `第 ${node.loc.start.line} 行的 "${list}" 不是列表`,
    })
  return node
}

const nodesOf = (text: string): Map<string, AST.TOMLNode> => new Map(namedNodes(parse(text).body[0]))
const insert = (text: string, at: number, added: string): string => text.slice(0, at) + added + text.slice(at)

/** The list's entries, or nothing if the file does not set it. */
export function readList(text: string, list: PluginList): unknown[] | undefined {
  const node = listIn(nodesOf(text), list)
  return node && getStaticTOMLValue(node)
}

export function withEntry(text: string, list: PluginList, entry: string): string {
  const [nodes, quoted, lineEnd] = [nodesOf(text), JSON.stringify(entry), text.includes('\r\n') ? '\r\n' : '\n']
  const [array, table] = [listIn(nodes, list), nodes.get(TABLE)]
  if (array) {
    if (getStaticTOMLValue(array).includes(entry)) return text
    const last = array.elements.at(-1)
    return last ? insert(text, last.range[1], `, ${quoted}`) : insert(text, array.range[0] + 1, quoted)
  }
  const line = `${list} = [${quoted}]`
  if (table?.type === 'TOMLInlineTable')
    return insert(text, table.range[0] + 1, line + (table.body.length > 0 ? ',' : ''))
  const endOfLine = (from: number): number => from + text.slice(from).search(/\r?\n|$/)
  if (table?.type === 'TOMLTable') return insert(text, endOfLine(table.range[0]), lineEnd + line + OURS)
  if (table)
    throw inputError({
      en: `line ${table.loc.start.line}: "${TABLE}" is not a table`,
      zh: `第 ${table.loc.start.line} 行的 "${TABLE}" 不是表`,
    })
  // A table that dotted keys have made cannot be opened again.
  const dotted = [...nodes].find(([name, { type }]) => name.startsWith(`${TABLE}.`) && type !== 'TOMLTable')?.[1]
  if (dotted?.parent?.parent?.type === 'TOMLTopLevelTable')
    return insert(text, endOfLine(dotted.range[1]), `${lineEnd}${TABLE}.${line}${OURS}`)
  return `${text}${lineEnd}[${TABLE}]${OURS}${lineEnd}${line}${OURS}${lineEnd}`
}

export function withoutEntry(text: string, list: PluginList, entry: string): string {
  const array = listIn(nodesOf(text), list)
  const index = array?.elements.findIndex(element => getStaticTOMLValue(element) === entry) ?? -1
  if (!array || index === -1) return text
  const [start, end] = (array.elements[index] as AST.TOMLContentNode).range
  const before = text.slice(0, start)
  const followed = text.slice(end).match(/^\s*, ?/)?.[0].length ?? 0
  const cut =
    index > 0 && before.endsWith(', ') ? before.slice(0, -2) + text.slice(end) : before + text.slice(end + followed)
  const emptied = cut.replace(new RegExp(`\\r?\\n(?:${TABLE}\\.)?${list} = \\[\\]${OURS}`), '')
  return emptied.replace(new RegExp(`\\r?\\n\\[${TABLE}\\]${OURS}(?:\\r?\\n(?=\\s*(?:\\[|$))|$)`), '')
}
