import { existsSync, readFileSync } from 'node:fs'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Document, isMap, isScalar, type Node, parseDocument, visit, type YAMLMap } from 'yaml'
import { PATH_KEYS, POLICY_FILE } from '../../config/load.js'
import { readPolicyText, YAML_OPTIONS } from '../../config/yaml-file.js'
import type { Locale } from '../../core/base/locale.js'
import { packageFile } from '../../files/package-root.js'

const SCHEMA_FILE = 'strategies.schema.json'
const STARTERS: Record<Locale, string> = { en: POLICY_FILE, zh: 'templates/strategies.zh.yml' }

export interface PolicyEdit {
  readonly path: readonly string[]
  readonly value: unknown
  readonly comment?: string
}

/** The commented policy that ships with the package, for a file in `folder`. */
export function starterPolicy(folder: string, preset: string, locale: Locale = 'en'): string {
  // The file may be committed, so it points to the project's own copy of the schema if there is one.
  const installed = `node_modules/density-guard/${SCHEMA_FILE}`
  const schema = existsSync(join(folder, installed)) ? `./${installed}` : pathToFileURL(packageFile(SCHEMA_FILE)).href
  return readFileSync(packageFile(STARTERS[locale]), 'utf8')
    .replace(`./${SCHEMA_FILE}`, () => schema)
    .replace(/^extends: \w+/m, `extends: ${preset}`)
}

/** A policy file with some values set, as text for a file in `folder`. Its comments stay. */
export function editedPolicy(file: string | undefined, folder: string, edits: readonly PolicyEdit[]): string {
  const document: Document = parseDocument(
    file ? readPolicyText(file).text : starterPolicy(folder, 'recommended'),
    YAML_OPTIONS,
  )
  if (edits.some(({ path }) => path.length > 2 && document.hasIn(path.slice(0, 2)))) expandAliases(document)
  if (file && dirname(file) !== folder) rebase(document, dirname(file), folder)
  if (!isMap(document.contents)) {
    document.commentBefore ??= document.contents?.commentBefore ?? document.comment
    ;[document.contents, document.comment] = [document.createNode({}), null]
  }
  for (const { path, value, comment } of edits) {
    const map = path.slice(0, -1).reduce((parent, key) => mapAt(parent, key, document), document.contents as YAMLMap)
    map.flow = false
    map.set(path.at(-1), Object.assign(document.createNode(value), comment && { comment: ` ${comment}` }))
  }
  const text = document.toString({ lineWidth: 0 })
  return file && readFileSync(file, 'latin1').includes('\r') ? text.replaceAll('\n', '\r\n') : text
}

function mapAt(parent: YAMLMap, key: string, document: Document): YAMLMap {
  const node = parent.get(key, true) as Node | undefined
  parent.flow = false
  if (isMap(node)) return node
  const map = Object.assign(document.createNode({}), { commentBefore: node?.comment ?? node?.commentBefore ?? null })
  parent.set(key, map)
  return map
}

/** A value set inside an anchored block would also change every place that repeats it. */
function expandAliases(document: Document): void {
  let hasAliases = false
  visit(document, {
    Alias(): void {
      hasAliases = true
    },
  })
  const values = hasAliases ? (document.toJS() as Record<string, unknown>) : {}
  for (const [key, value] of Object.entries(values))
    if (!isScalar(document.get(key, true)))
      document.set(key, document.createNode(value, { aliasDuplicateObjects: false }))
}

function rebase(document: Document, from: string, to: string): void {
  visit(document, {
    Pair(_, { key, value }): void {
      if (!isScalar(key) || !isScalar(value) || typeof value.value !== 'string') return
      const isPath =
        key.value === 'module' ? existsSync(resolve(from, value.value)) : PATH_KEYS.some(name => name === key.value)
      if (!isPath || !/^[^~]/.test(value.value) || isAbsolute(value.value)) return
      // Between two drives of Windows there is no relative path.
      const way = relative(to, resolve(from, value.value))
      value.value = isAbsolute(way) ? way : `./${way.split(sep).join('/')}`
    },
  })
}
