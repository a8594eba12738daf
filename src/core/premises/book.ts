import type { Archive } from '../contract/services.js'
import type { LostPremise } from '../contract/strategies/anchors.js'
import type { SessionState } from '../state/session-state.js'

/** One statement, word for word. */
export interface Line {
  /** Its number in the session. Numbers rise in the order in which things were said. */
  readonly id: number
  readonly text: string
  readonly voice: LostPremise['voice']
  readonly source?: string
  /** What it answers, where it makes no sense alone. */
  readonly question?: string
  /** The number of the first line of its message. */
  readonly message: number
  /** The spaces between it and the line before, if nothing else stood there. */
  readonly gap?: string
  /** The sum of what the extractors gave it. */
  readonly weight: number
  /** For words from a tool's result, the start of that result's digest, by which `forget` finds them. */
  readonly from?: string
  /** Later lines that a judge said change it. */
  readonly changedBy?: readonly number[]
  /** Later lines that the rules have linked to it. The summary that showed the link may be gone by now. */
  readonly linked?: readonly number[]
  readonly pinned?: boolean
}

/** What a session remembers from one compaction to the next. It holds more than the notice, since the next summary may keep less. */
export interface Book {
  /** The first field, by which `forget` knows a book. */
  readonly lines: readonly Line[]
  /** The lines in the notice, the most wanted first. */
  readonly carried: readonly number[]
  /** The lines that are out of sight and did not fit into the notice. */
  readonly leftOut: readonly number[]
  /** How many statements no longer fit even into the book. */
  readonly beyond: number
  readonly nextId: number
  /** The binding files that have left sight. */
  readonly files: readonly string[]
  /** How the last summary starts. A host may wrap it in a message of the user's role. */
  readonly summary: string
  /** The words of some compaction are missing: it was not reported, or could not be stored, or they were erased. */
  readonly hasGap: boolean
  readonly isJudged: boolean
}

export const EMPTY_BOOK: Book = {
  lines: [],
  carried: [],
  leftOut: [],
  beyond: 0,
  nextId: 1,
  files: [],
  summary: '',
  hasGap: false,
  isJudged: false,
}

const OPENING_CHARS = 120
/** A shorter summary is inside other messages by chance. */
const LEAST_OPENING = 10

export const openingOf = (summary: string): string => summary.trim().slice(0, OPENING_CHARS).toWellFormed()

export function holdsSummaryOf({ summary }: Book, text: string): boolean {
  return summary !== '' && (summary.length < LEAST_OPENING ? text.trim() === summary : text.includes(summary))
}

export async function readBook(archive: Pick<Archive, 'get'>, id: string): Promise<Book | undefined> {
  const held = await archive.get(id)
  return held.status === 'found' ? { ...EMPTY_BOOK, ...(JSON.parse(held.text) as Partial<Book>) } : undefined
}

export async function bookOf({ words, hasGap }: SessionState['carried'], archive: Pick<Archive, 'get'>): Promise<Book> {
  const book = words === undefined ? EMPTY_BOOK : await readBook(archive, words)
  return book && !hasGap ? book : { ...(book ?? EMPTY_BOOK), hasGap: true }
}
