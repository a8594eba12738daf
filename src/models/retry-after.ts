const BUSY = new Set([408, 429, 502, 503, 504, 529])
const FIRST_PAUSE_MS = 250

/** The milliseconds that a server asks to be left alone for, if it does. */
export function statedPause(headers: Headers, now: number): number | undefined {
  const [ms, after] = [headers.get('retry-after-ms') ?? '', headers.get('retry-after') ?? '']
  const isNumber = (text: string): boolean => /^\d+(?:\.\d+)?$/.test(text)
  const pause = isNumber(ms) ? Number(ms) : isNumber(after) ? Number(after) * 1000 : Date.parse(after) - now
  return Number.isFinite(pause) ? Math.max(0, pause) : undefined
}

/** The pause before another try, where the server names none. Nothing if its status says that none would help. */
export function usualPause(status: number, tries: number): number | undefined {
  return BUSY.has(status) ? FIRST_PAUSE_MS * 2 ** (tries - 1) : undefined
}
