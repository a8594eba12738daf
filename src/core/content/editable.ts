import { tally } from '../base/groups.js'
import type { ContentKind } from './classify.js'

const OUTPUT_ENDING = /\.(?:log(?:\.[\w-]+)?|out|err|output|csv|tsv|har)$/
const JSON_ENDING = /^[^.]+$|\.(?:(?:nd|geo|topo)?json|jsonl|txt)$/
/** Where programs leave what they wrote. Only what lies directly in a temporary folder counts: a checkout may be there too. */
const OUTPUT_PLACE =
  /^(?:(?:\/private)?(?:\/var)?\/tmp|(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/t|.*\/appdata\/local\/temp)\/[^/]+$|(?:^|\/)(?:logs?|tool-results|tool-output)\/|^https?:/
const SETTINGS_NAME =
  /^\.|config|settings|manifest|schema|lock|policy|openapi|swagger|rc\.json$|^(?:package|composer|deno|biome|bower|turbo|nx|lerna|angular|vercel|renovate|app|launch|tasks|keybindings|project)\.json$/
const RECORDS_IN_A_DATA_FILE = 8

/**
 * Whether people edit or apply this file. An agent edits by exact text, so such a file must reach it as it is.
 * A file counts as editable unless it is a log, or records that a program left outside the workspace.
 */
export function isEditable(path: string, content: ContentKind, text: string): boolean {
  const normal = path.toLowerCase().replaceAll('\\', '/')
  const name = normal.slice(normal.lastIndexOf('/') + 1)
  if (content === 'diff') return true
  if (OUTPUT_ENDING.test(name)) return false
  if (content === 'log')
    return (
      !/^[^.]+$|\.(?:txt|\d+|jsonl|ndjson)$/.test(name) ||
      /(?:docker|container|make|just|jenkins|proc)file$|[$*{]/.test(name)
    )
  if (content !== 'json' || !JSON_ENDING.test(name) || !OUTPUT_PLACE.test(normal)) return true
  return SETTINGS_NAME.test(name) || !holdsRecords(text)
}

function holdsRecords(json: string): boolean {
  if (json.trimStart().startsWith('[')) return true
  const keys = tally(json.slice(0, 100_000).match(/"[^"\n]{1,60}"\s?:/g) ?? [])
  return [...keys.values()].some(count => count >= RECORDS_IN_A_DATA_FILE)
}
