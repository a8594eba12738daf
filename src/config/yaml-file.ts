import { readFileSync } from 'node:fs'
import { type Document, isMap, isScalar, isSeq, LineCounter, type Node, parse, parseDocument, visit } from 'yaml'
import { errorAt, inputError, messageOf, wordsOf } from '../core/base/errors.js'
import type { Words } from '../core/base/locale.js'
import { withoutBom } from '../core/base/text.js'
import type { Locate } from '../core/contract/settings.js'
import { decodeWritten, encodingOf } from '../files/saved-text.js'
import { syntaxError } from './yaml-errors.js'

/** `yes` and `no` are what people write. `on` and `off` are left as words, since settings use them as values. */
const YES_OR_NO = {
  tag: 'tag:yaml.org,2002:bool',
  default: true,
  test: /^(?:yes|no)$/i,
  resolve: (word: string): boolean => /^y/i.test(word),
}

export const YAML_OPTIONS = { merge: true, prettyErrors: false, customTags: [YES_OR_NO] }

/** What typing and pasting leave behind, and YAML's own messages do not name. */
const SLIPS: readonly (readonly [RegExp, Words])[] = [
  [
    /^\s*(?:- )?[\w-]+\s*：/,
    { en: 'a full-width colon (：); write ":" and a space', zh: '用了全角冒号（：）；请写半角的 ":"，再加一个空格' },
  ],
  [
    /^ *(?:[\w-]+:? *)?[\u00a0\u3000]/,
    { en: 'a no-break or full-width space; use plain spaces', zh: '有不换行空格或全角空格；请用普通空格' },
  ],
  [/^```/, { en: 'a Markdown fence; remove this line', zh: '这是 Markdown 的代码块标记；请删掉这一行' }],
]

const JOINED = /^ *(?:- )?[\w-]+:[^\s/\\]/
const NO_SPACE: Words = { en: 'put a space after the colon', zh: '冒号后面要加一个空格' }
const INDENTED: Words = {
  en: 'this line is indented, but no key above it opens a block; remove the space before it, or the "# " before the key that it belongs under',
  zh: '这一行有缩进，但上面没有它所属的键；请去掉行首的空格，或去掉它所属的键前面的 "# "',
}

const LOCALE_LINE = /^["']?locale["']?\s*[:：]\s*["']?([\w-]+)/m

/** The file's values, unchecked. @throws InputError that names file, line and cause. */
export function readPolicyFile(path: string): { given: unknown; locate: Locate; isGbk: boolean } {
  const { text, isGbk } = readPolicyText(path)
  for (const [index, line] of text.split('\n').entries()) {
    const slip = SLIPS.find(([pattern]) => pattern.test(line))
    if (slip) throw errorAt(`${path}:${index + 1}`, slip[1])
  }
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, ...YAML_OPTIONS })
  const place = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`
  const [error] = document.errors
  const slip = error && slipBehind(text, lineCounter.linePos(error.pos[0]).line)
  if (slip) throw errorAt(`${path}:${slip.line}`, slip.cause)
  if (error) throw errorAt(place(error.pos[0]), syntaxError(error))
  const joined = joinedPair(document)
  if (joined !== undefined) throw errorAt(place(joined), NO_SPACE)
  try {
    return { given: document.toJS(), locate: keys => place(offsetOf(document.contents, keys)), isGbk }
  } catch (cause) {
    throw errorAt(path, {
      en: messageOf(cause),
      zh: `无法展开 YAML 的别名；以 * 开头的值请加引号（${messageOf(cause)}）`,
    })
  }
}

/** YAML blames the value that a mistyped line seems to continue. This finds that line, if it is at `from` or next. */
function slipBehind(text: string, from: number): { line: number; cause: Words } | undefined {
  const filled = [...text.split('\n').entries()].filter(([, line]) => !/^\s*(?:#|$)/.test(line))
  const next = filled.findIndex(([index]) => index + 1 > from)
  const start = Math.max(0, (next === -1 ? filled.length : next) - 1)
  for (const [nth, [index, line]] of filled.slice(start, start + 2).entries()) {
    if (JOINED.test(line)) return { line: index + 1, cause: NO_SPACE }
    const above = /^([ -]*)[\w-]+: +(?:[^\s#&|>[{]|[[{].*[\]}]\s*$)/.exec(filled[start + nth - 1]?.[1] ?? '')?.[1]
    const indent = /^( +)[\w-]+:/.exec(line)?.[1]
    if (above !== undefined && indent && indent.length > above.length) return { line: index + 1, cause: INDENTED }
  }
  return undefined
}

/** Where `key:value` was taken for one word: as the whole file, or in `{ }` as a key with no value. */
function joinedPair(document: Document.Parsed): number | undefined {
  const joinedAt = (node: unknown): number | undefined =>
    isScalar(node) && node.type === 'PLAIN' && JOINED.test(String(node.value)) ? node.range?.[0] : undefined
  let offset = joinedAt(document.contents)
  visit(document, {
    Pair(_, { key, value }): void {
      if (value === null) offset ??= joinedAt(key)
    },
  })
  return offset
}

/** What a file says of `locale`, even if it is no valid YAML. */
export function localeIn(path: string): unknown {
  let text = ''
  try {
    text = readPolicyText(path).text
    return parse(text, { ...YAML_OPTIONS, logLevel: 'error' }).locale ?? LOCALE_LINE.exec(text)?.[1]
  } catch {
    return LOCALE_LINE.exec(text)?.[1]
  }
}

/** `key=value` from the command line, with the value written as in the file. @throws InputError */
export function readAssignment(text: string): [key: string, value: unknown] {
  const [, key, written] = /^([\w-]+(?:\.[\w-]+)*)=(.+)$/s.exec(text) ?? []
  if (key === undefined || written === undefined)
    throw inputError({
      en: `--set ${text}: write key=value, as in --set strategies.pruner.options.keep=8`,
      zh: `--set ${text}: 请写成 键=值，如 --set strategies.pruner.options.keep=8`,
    })
  const document = parseDocument(written, YAML_OPTIONS)
  const [error] = document.errors
  if (error) throw errorAt(`--set ${text}`, { ...syntaxError(error), en: error.message })
  if (document.toJS() === null) throw errorAt(`--set ${text}`, { en: 'it has no value', zh: '没有给出值' })
  return [key, document.toJS()]
}

export function readPolicyText(path: string): { text: string; isGbk: boolean } {
  try {
    const bytes = readFileSync(path)
    return {
      text: withoutBom(decodeWritten(bytes, 'it')).replace(/\r\n?/g, '\n'),
      isGbk: encodingOf(bytes) === 'gb18030',
    }
  } catch (error) {
    throw inputError({
      en: `cannot read the policy file ${path}: ${messageOf(error)}`,
      zh: `无法读取配置文件 ${path}：${wordsOf(error).zh}`,
    })
  }
}

/** Where the deepest of the keys that is spelt out in the file stands. */
function offsetOf(root: Node | null, keys: readonly string[]): number {
  let [node, offset]: [unknown, number] = [root, root?.range?.[0] ?? 0]
  for (const key of keys) {
    const item = isSeq(node) ? (node.items[Number(key)] as Node | undefined) : undefined
    if (item) {
      ;[node, offset] = [item, item.range?.[0] ?? offset]
      continue
    }
    const pair = isMap(node) ? node.items.find(item => isScalar(item.key) && String(item.key.value) === key) : undefined
    if (!pair) break
    ;[node, offset] = [pair.value, (pair.key as Node).range?.[0] ?? offset]
  }
  return offset
}
