import { tally } from '../base/groups.js'
import type { ContentKind } from './classify.js'

const DATA_ENDING = /\.(?:log(?:\.[\w-]+)?|out|err|output|jsonl|ndjson|csv|tsv|geojson|topojson|har)$/
const SETTINGS_NAME =
  /^\.|config|settings|manifest|schema|lock|policy|openapi|swagger|rc\.json$|^(?:package|composer|deno|biome|bower|turbo|nx|lerna|angular|vercel|renovate|app|launch|tasks|keybindings|project)\.json$/
const SETTINGS_FOLDER =
  /(?:^|\/)(?:\.(?:vscode|github|devcontainer|config|idea)|etc|conf|configs?|locales?|i18n|l10n)\//
const RECORDS_IN_A_DATA_FILE = 8

/**
 * Whether people edit or apply this file. An agent edits by exact text, so such a file must reach it as it is.
 * A file counts as editable unless its name and its content both say that it is data or a log.
 */
export function isEditable(path: string, content: ContentKind, text: string): boolean {
  const normal = path.toLowerCase().replaceAll('\\', '/')
  const name = normal.slice(normal.lastIndexOf('/') + 1)
  if (content === 'diff') return true
  if (DATA_ENDING.test(name)) return false
  if (content === 'log') return !/^[^.]+$|\.(?:txt|\d+)$/.test(name)
  if (content !== 'json' || !/^[^.]+$|\.(?:json|txt)$/.test(name)) return true
  return SETTINGS_NAME.test(name) || SETTINGS_FOLDER.test(normal) || !holdsRecords(text)
}

function holdsRecords(json: string): boolean {
  if (json.trimStart().startsWith('[')) return true
  const keys = tally(json.slice(0, 100_000).match(/"[^"\n]{1,60}"\s?:/g) ?? [])
  return [...keys.values()].some(count => count >= RECORDS_IN_A_DATA_FILE)
}
