import { LRUCache } from 'lru-cache'
import type { Item } from '../contract/item.js'
import type { Memo } from './memo.js'

const MOST_SESSIONS = 256
/** Of all their histories. Without this bound, one caller's huge results would fill the heap. */
const MOST_CHARS = 100_000_000

/** What a process remembers of the sessions that were last at work. */
export class Memos extends LRUCache<string, Memo> {
  constructor(mostChars: number = MOST_CHARS) {
    super({ max: MOST_SESSIONS, maxSize: mostChars })
  }

  /** The newest always stays, however long its history. */
  keep(session: string, memo: Memo, history: readonly Item[]): void {
    const chars = history.reduce((sum, { text }) => sum + text.length, 1)
    this.set(session, memo, { size: Math.min(chars, this.maxSize) })
  }
}
