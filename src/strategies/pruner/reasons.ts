import type { HistoryInput } from '../../core/kit.js'
import { say } from '../../core/kit.js'
import type { Candidate } from './candidate.js'

/** Why this text, and why now. `start` is the place of the batch's first change. */
export function reasonFor(
  { liveness, isBare }: Candidate,
  isForced: boolean,
  start: number,
  { cached, locale }: HistoryInput,
): string {
  const what = {
    dead: isBare ? say(locale, 'a stub already', '已是存根') : say(locale, 'superseded', '已被取代'),
    spent: say(locale, 'no longer in use', '已不再使用'),
    live: say(locale, 'still in use', '仍在使用'),
  }[liveness]
  if (isForced) return say(locale, `${what}; the window is near`, `${what}；窗口将满`)
  return start >= cached
    ? say(locale, `${what}; it was not in the cache`, `${what}；它不在缓存中`)
    : say(locale, `${what}; the batch pays for breaking the cache`, `${what}；这一批抵得上缓存失效的代价`)
}
