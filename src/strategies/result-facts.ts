import type { ContentKind, HistoryEntry } from '../core/kit.js'
import { CLEANUPS, clean, filesPrintedBy, isErrorLine, isLarge, perItem, skimOf } from '../core/kit.js'

/** What a result is, as far as its call and its text tell. */
export interface ResultFacts {
  /** Of a large result, only the first and the last. */
  readonly lines: readonly string[]
  readonly content: ContentKind
  readonly command: string | undefined
  /** The files that it shows. */
  readonly viewed: readonly string[]
  /** The lines of the one file that it shows, if that is known. `to` is infinite for a whole file. */
  readonly range: { readonly from: number; readonly to: number } | undefined
  /** The file that its call changed, and whether it wrote all of it. */
  readonly changed: { readonly path: string; readonly whole: boolean } | undefined
  /** All files that its call changed. */
  readonly touched: readonly string[]
  /** The same for two calls that ask the same. */
  readonly question: string
}

const CHANGING_TOOL = /edit|write|replace|patch|create|save|append|insert/i
const PATCHED_FILE = /\*\*\* (?:Update|Add) File: ([^\n\\]+)/g

export const factsOf: (entry: HistoryEntry) => ResultFacts = perItem(workOut)

function workOut(entry: HistoryEntry): ResultFacts {
  const { item, call: { tool, args } = { tool: '', args: '' } } = entry
  const document = skimOf(entry)
  const { call, envelope } = document
  const isChange = !call.isRead && CHANGING_TOOL.test(tool)
  // A result whose call a compaction has taken counts as the output of an unknown command.
  const ran = entry.call ? (call.command ?? envelope.command) : ''
  const command = isChange ? undefined : ran
  const patched = args.includes('*** ') ? [...args.matchAll(PATCHED_FILE)].map(([, file]) => file as string) : []
  const path = call.path ?? envelope.path ?? patched[0]
  const isView = !isChange && !item.isError && path !== undefined && (call.isRead || envelope.path !== undefined)
  const isWindow = isView && (call.isWindow || envelope.partial)
  const window =
    envelope.numbered && !isLarge(item.text)
      ? { from: envelope.firstLine, to: envelope.firstLine + document.lines.length }
      : undefined
  return {
    // These two are costly, and seldom asked of a result that has left already.
    get lines(): readonly string[] {
      return document.lines
    },
    get content(): ContentKind {
      return document.content
    },
    command,
    viewed: isView ? [path] : filesPrintedBy(command ?? ''),
    range: isView ? (isWindow ? window : { from: 1, to: Infinity }) : undefined,
    changed:
      isChange && path !== undefined && !item.isError ? { path, whole: /write|create|save/i.test(tool) } : undefined,
    touched: item.isError ? [] : patched.length > 0 ? patched : isChange && path !== undefined ? [path] : [],
    question: `${tool}\n${command ?? args}`,
  }
}

/** The distinct lines on which a command or tool reports an error. In a file's text, such a line reports nothing. */
export function errorLinesOf({ lines, viewed, content }: ResultFacts): string[] {
  if (
    content !== 'log' &&
    (viewed.length > 0 || content === 'code' || content === 'json' || content === 'diff' || content === 'listing')
  )
    return []
  return [...new Set(lines.map(line => clean(line, CLEANUPS).trim()).filter(line => isErrorLine(line)))]
}

/** The start of a text, cut where no figure or name is cut in two. */
export function opening(text: string, limit: number): string {
  if (text.length <= limit) return text
  const start = text.slice(0, limit + 1)
  let end = limit
  while (end > 0 && /[\w./-]|[\udc00-\udfff]/.test(start[end] as string)) end--
  return `${start.slice(0, end)}…`
}
