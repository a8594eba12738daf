const BAR_CELLS = 24
const REDRAW_MS = 80

export interface Progress {
  show(share: number, label: string): void
  end(): void
}

/** A bar on a terminal. Elsewhere, such as in a CI log, a line for each tenth once the work has taken a while. */
export function progressBar(): Progress {
  const started = performance.now()
  let [drawnAt, tenths] = [-Infinity, 0]
  return {
    show(share: number, label: string): void {
      const now = performance.now()
      const line = (): string => {
        const bar = '█'.repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, '░')
        return `${bar} ${String(Math.floor(share * 100)).padStart(3)}% ${label.replace(/[\x00-\x1f]/g, '?').slice(-40)}`
      }
      if (process.stderr.isTTY && now - drawnAt >= REDRAW_MS) {
        drawnAt = now
        process.stderr.write(`\r\x1b[K${line()}`)
      } else if (!process.stderr.isTTY && now - started > 2000 && Math.floor(share * 10) > tenths) {
        tenths = Math.floor(share * 10)
        process.stderr.write(`${line()}\n`)
      }
    },
    end: () => void (process.stderr.isTTY && process.stderr.write('\r\x1b[K')),
  }
}
