import { escaped } from './page.js'

export type Colour = 'soft' | 'blue' | 'good' | 'bad'

export interface Point {
  readonly x: number
  readonly y: number
  readonly colour: Colour
  /** Shown on hover. */
  readonly about: string
  /** A letter beside it, so that colour is not all that tells it apart. */
  readonly name?: string
}

export interface Plot {
  readonly title: string
  readonly points: readonly Point[]
  readonly curves?: readonly { readonly colour: Colour; readonly ys: readonly number[] }[]
  /** The x of each upright dashed line. */
  readonly rules?: readonly number[]
  readonly units: readonly [x: string, y: string]
  readonly key: readonly (readonly [sign: string, colour: Colour, meaning: string])[]
}

interface Axis {
  readonly ticks: readonly number[]
  /** In percent of the axis. */
  placeOf(value: number): number
}

/** From 0 or below, in round steps of at least 1, and few enough for a phone. */
function axisOf(values: readonly number[]): Axis {
  const [least, most] = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 1)]
  const rough = Math.max(1, (most - least) / 5)
  const magnitude = 10 ** Math.floor(Math.log10(rough))
  const step = magnitude * ([1, 2, 5].find(factor => factor * magnitude >= rough) ?? 10)
  const [first, last] = [Math.floor(least / step), Math.ceil(most / step)]
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, nth) => (first + nth) * step),
    placeOf: value => Math.round((10_000 * (value / step - first)) / (last - first)) / 100,
  }
}

/** All is placed in percent, so that labels keep their size at any width. A curve's first value is at x = 1. */
export function plot({ title, points, curves = [], rules = [], units, key }: Plot): string {
  const across = axisOf([...points.map(({ x }) => x), ...curves.map(({ ys }) => ys.length), ...rules])
  const up = axisOf([...points.map(({ y }) => y), ...curves.flatMap(({ ys }) => ys)])
  const [x, y] = [across.placeOf, (value: number): string => (100 - up.placeOf(value)).toFixed(2)]
  const label = (value: number, unit: string): string => value.toLocaleString('en') + unit
  const lines = curves.map(
    ({ colour, ys }) =>
      `<polyline class="${colour}" points="${ys.map((value, nth) => `${x(nth + 1)},${y(value)}`).join(' ')}"/>`,
  )
  const parts = [
    ...up.ticks.map(
      tick =>
        `<line x2="100%" y1="${y(tick)}%" y2="${y(tick)}%"/><text x="-8" y="${y(tick)}%" dy="4" text-anchor="end">${label(tick, units[1])}</text>`,
    ),
    ...across.ticks.map(
      tick => `<text x="${x(tick)}%" y="100%" dy="18" text-anchor="middle">${label(tick, units[0])}</text>`,
    ),
    ...rules.map(at => `<line class="rule" x1="${x(at)}%" x2="${x(at)}%" y2="100%"/>`),
    `<svg viewBox="0 0 100 100" preserveAspectRatio="none">${lines.join('')}</svg>`,
    ...points.map(point => {
      const [left, top] = [`${x(point.x)}%`, `${y(point.y)}%`]
      const name = point.name
        ? `<text class="name" x="${left}" y="${top}" dx="9" dy="${point.colour === 'blue' ? 14 : -6}">${escaped(point.name)}</text>`
        : ''
      return `<g class="${point.colour}"><title>${escaped(point.about)}</title><circle cx="${left}" cy="${top}" r="${point.name ? 6 : 3.5}"/>${name}</g>`
    }),
  ]
  const legend = key.map(
    ([sign, colour, meaning]) => `<span><b class="${colour}">${sign}</b> ${escaped(meaning)}</span>`,
  )
  return `<figure><svg width="100%" height="200" role="img" aria-label="${escaped(title)}">${parts.join('')}</svg><figcaption>${escaped(title)}<br>${legend.join('')}</figcaption></figure>`
}
