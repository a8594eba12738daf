import type { ReactElement } from 'react'
import type { PanelStep } from '../model.js'
import { type Translate, tokens } from './words.js'

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 170, 40, 10, 8, 20]

export function Chart({ steps, t }: { steps: readonly PanelStep[]; t: Translate }): ReactElement {
  const largest = steps.reduce((most, step) => Math.max(most, step.raw, step.sent), 3)
  const magnitude = 10 ** Math.floor(Math.log10(largest / 3))
  const tick = Math.ceil(largest / 3 / magnitude) * magnitude
  const y = (size: number): number => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * size) / (tick * 3)
  const points = steps.map((step, index) => ({
    ...step,
    number: index + 1,
    x: LEFT + ((WIDTH - LEFT - RIGHT) * index) / Math.max(1, steps.length - 1),
  }))
  const line = (key: 'raw' | 'sent'): string[] => points.map(point => `${point.x},${y(point[key])}`)
  const every = Math.ceil(steps.length / 12)
  return (
    <figure className="dg-chart">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={t('chart')}>
        {[0, 1, 2, 3].map(level => (
          <g key={level}>
            <line x1={LEFT} x2={WIDTH} y1={y(level * tick)} y2={y(level * tick)} />
            <text x={LEFT - 6} y={y(level * tick) + 4} textAnchor="end">
              {tokens(level * tick)}
            </text>
          </g>
        ))}
        <polygon points={[...line('raw'), ...line('sent').reverse()].join(' ')} />
        <polyline className="dg-raw" points={line('raw').join(' ')} />
        <polyline className="dg-sent" points={line('sent').join(' ')} />
        {points.map(({ number, x, sent, pruned, compacted }) => (
          <g key={number}>
            {compacted && <line className="dg-compacted" x1={x} x2={x} y1={TOP} y2={y(0)} />}
            {pruned && <circle className="dg-pruned" cx={x} cy={y(sent)} r="4" />}
            {(number - 1) % every === 0 && (
              <text x={x} y={HEIGHT - 4} textAnchor="middle">
                {number}
              </text>
            )}
          </g>
        ))}
      </svg>
      <figcaption>
        {(['raw', 'sent', 'pruned', 'compacted'] as const).map(key => (
          <span key={key}>
            <i className={`dg-${key}`} />
            {t(key)}
          </span>
        ))}
      </figcaption>
    </figure>
  )
}
