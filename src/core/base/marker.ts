import { type Locale, say } from './locale.js'

export const RECALL_TOOL = 'density_recall'

/** A marker's id starts at this many hex digits of the content's SHA-256, and grows on a collision. */
export const SHORTEST_ID = 8

export interface Marker {
  readonly id: string
  /** UTF-8 size of the original. */
  readonly bytes: number
  readonly locale: Locale
  /** Without a recall tool the marker must not advertise one. */
  readonly canRecall: boolean
}

export function markerName(id: string): string {
  return `#density-${id}`
}

export function writeMarker({ id, bytes, locale, canRecall }: Marker): string {
  const size = say(locale, `original ${bytes}B`, `原文 ${bytes}B`)
  const advice = say(locale, ` · get it with ${RECALL_TOOL}(marker)`, ` · 用 ${RECALL_TOOL}(marker) 取回`)
  return `[density ${markerName(id)} · ${size}${canRecall ? advice : ''}]`
}

/** Whether a text has the marker of that id, with its advice to recall. */
export function advisesRecall(text: string, id: string): boolean {
  return new RegExp(String.raw`\[density ${markerName(id)} · [^\]\n]*${RECALL_TOOL}`).test(text)
}

/** Matches a whole marker as `writeMarker` spells it. Its shape proves nothing: only a lookup does. */
export const MARKER_SOURCE = String.raw`\[density #density-[0-9a-f]{8,64} · [^\]\n]{1,80}\]`

/** The id in a marker as a model or a person passes it: whole, as `#density-…`, or the bare digits. */
export function readMarkerId(text: string): string | undefined {
  const match = /density-([0-9a-f]{8,64})(?![0-9a-z])/i.exec(text) ?? /^#?([0-9a-f]{8,64})$/i.exec(text.trim())
  return match?.[1]?.toLowerCase()
}

/** The ids to try for a text, shortest first. */
export function candidateIds(digest: string, wanted = ''): string[] {
  return [SHORTEST_ID, 12, 16, 32, 64].filter(length => length >= wanted.length).map(length => digest.slice(0, length))
}

/** Hosts prefix the names of tools that they mount, so recall is known by its ending. */
export function isRecallTool(tool: string): boolean {
  return tool.endsWith(RECALL_TOOL)
}
