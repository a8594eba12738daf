import type { LogLine } from './lines.js'

/** A number that stands alone, with its unit. One inside a name, a path, an address or `[pid]` names something. */
const FIGURE =
  /(?<=^|[\s=($]|[A-Za-z"]:)(-?\d{1,12}(?:,\d{3}){0,3}(?:\.\d{1,9})?)(?: ?(%|[nµum]?s|[kKMGT]i?B|B|bytes|sec|seconds|min))?(?=[\s,;)}]|\.?$|\/\d{1,6}(?:\s|$))/g
const SCALES: Record<string, number> = {
  ns: 1e-9,
  µs: 1e-6,
  us: 1e-6,
  ms: 1e-3,
  min: 60,
  k: 1e3,
  K: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
}
const MESSAGE_CHARS = 600
/** A figure stands out if it is this many times as far from the median as figures usually are, */
const SPREADS = 8
/** and differs from the median by this share of it. */
const LEAST_DIFFERENCE = 0.5
/** Shares have a scale of their own: so many points apart, they tell another story. */
const PERCENT_POINTS = 20
/** Among fewer lines, only a figure with a unit is known to be a measure and not an id. */
const ENOUGH_TO_COMPARE = 8
const FEW = 5
const VALUES_OF_MANY = 2

interface Reading {
  readonly index: number
  readonly value: number
  readonly unit: string | undefined
}

const UNITS = [undefined, '%', 'other'] as const

/** The readings at one place of a message, as bare numbers: a log may have millions. A mark holds line and unit. */
interface Column {
  readonly values: number[]
  readonly marks: number[]
}

/** The lines of one kind that are not like the rest: the slow request, the empty file, the full disk. */
export function standingOut(lines: readonly LogLine[], kind: readonly number[]): number[] {
  if (kind.length < 2) return []
  const columns = new Map<number, Column>()
  for (const index of kind) {
    const figures = [...(lines[index] as LogLine).timeless.slice(0, MESSAGE_CHARS).matchAll(FIGURE)]
    for (const [place, [, digits = '', unit]] of figures.entries()) {
      const scale = unit === undefined ? 1 : (SCALES[unit] ?? SCALES[unit.charAt(0)] ?? 1)
      const value = Number(digits.replaceAll(',', '')) * scale
      const key = figures.length * MESSAGE_CHARS + place
      const column = columns.get(key) ?? { values: [], marks: [] }
      columns.set(key, column)
      column.values.push(value)
      column.marks.push(index * UNITS.length + (unit === undefined ? 0 : unit === '%' ? 1 : 2))
    }
  }
  return [...columns.values()].flatMap(column => extremesOf(readingsIn(column)).map(reading => reading.index))
}

function readingsIn({ values, marks }: Column): Reading[] {
  return marks.map((mark, nth) => ({
    index: Math.floor(mark / UNITS.length),
    value: values[nth] as number,
    unit: UNITS[mark % UNITS.length],
  }))
}

function extremesOf(readings: Reading[]): Reading[] {
  const sorted = readings.toSorted((a, b) => a.value - b.value)
  const [lowest, highest] = [sorted[0] as Reading, sorted.at(-1) as Reading]
  if (readings.length < ENOUGH_TO_COMPARE && highest.unit === undefined) return []
  const middle = (sorted.length - 1) >> 1
  const median = (sorted[middle] as Reading).value
  const distances = sorted.map(({ value }) => Math.abs(value - median)).sort((a, b) => a - b)
  const isShare = highest.unit === '%'
  const least = isShare ? PERCENT_POINTS : Math.abs(median) * LEAST_DIFFERENCE
  const reach = Math.max(SPREADS * (distances[middle] as number), least)
  // Zero stands out among counts that are all far from it, however widely they spread.
  const isZeroOdd = (sorted.find(({ value }) => value > 0)?.value ?? 0) >= 10
  const far = sorted.filter(({ value }) => Math.abs(value - median) > reach || (value === 0 && isZeroOdd))
  return [
    ...farthest(far.filter(({ value }) => value < median)),
    ...farthest(far.filter(({ value }) => value > median).sort((a, b) => b.value - a.value)),
    ...(isShare && highest.value - lowest.value > PERCENT_POINTS ? [lowest, highest] : []),
  ]
}

/** All of them if they are few, or else one line for each of the farthest values. */
function farthest(readings: readonly Reading[]): readonly Reading[] {
  if (readings.length <= FEW) return readings
  return readings.filter((reading, place) => reading.value !== readings[place - 1]?.value).slice(0, VALUES_OF_MANY)
}
