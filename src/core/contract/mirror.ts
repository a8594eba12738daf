import type { RequestTokens } from './events/history.js'
import type { Item } from './item.js'

/** A request as it went out and as it came in, without what may not be stored. */
export interface Mirrored {
  readonly actual: readonly Item[]
  readonly raw: readonly Item[]
  readonly tokens: RequestTokens
}

/** Writes a session's last request into `folder`, and returns the paths of its two sides. */
export type MirrorSink = (folder: string, session: string, request: Mirrored) => Record<'actual' | 'raw', string>
