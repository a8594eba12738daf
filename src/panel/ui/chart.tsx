import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactElement,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import type { PanelStep } from '../model.js'
import { tokens, whole } from './figures.js'
import { useWords } from './parts.js'

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [170, 44, 16, 8, 36]
/** Marks of one kind are drawn no closer than so many pixels. */
const MARK_GAP = 5
const MARKS = [
  ['pruned', 'stub', '●'],
  ['compacted', 'compacted', '┆'],
  ['recalled', 'recalled', '▲'],
  ['cacheBroke', 'cache-break', '◆'],
] as const

/** The least of 1, 2, 5, 10 and so on that is at least `size`. */
function roundUp(size: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, size)))
  return ([1, 2, 5].find(factor => factor * magnitude >= size) ?? 10) * magnitude
}

const xOf = (step: number, count: number, width: number): number =>
  LEFT + (width - LEFT - RIGHT) * (count === 1 ? 0.5 : (step - 1) / (count - 1))

/** It is drawn at its real width, so that its letters keep their size in a narrow window. */
function Plot({ steps, width }: { steps: readonly PanelStep[]; width: number }): ReactElement {
  const largest = steps.reduce((most, step) => Math.max(most, step.raw, step.sent), 4)
  const tick = roundUp(largest / 4)
  const levels = Math.ceil(largest / tick)
  const y = (size: number): number => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * size) / (tick * levels)
  const points = steps.map((step, index) => ({ ...step, number: index + 1, x: xOf(index + 1, steps.length, width) }))
  const line = (key: 'raw' | 'sent'): string[] =>
    points.map(point => `${point.x.toFixed(1)},${y(point[key]).toFixed(1)}`)
  const marked = (key: (typeof MARKS)[number][0]): typeof points => [
    ...new Map(points.filter(point => point[key]).map(point => [Math.round(point.x / MARK_GAP), point])).values(),
  ]
  const every = roundUp(steps.length / (width / 64))
  return (
    <>
      {Array.from({ length: levels + 1 }, (_, level) => level * tick).map(size => (
        <g key={size}>
          <line x1={LEFT} x2={width - RIGHT} y1={y(size)} y2={y(size)} />
          <text x={LEFT - 8} y={y(size) + 4} textAnchor="end">
            {tokens(size)}
          </text>
        </g>
      ))}
      <polygon points={[...line('raw'), ...line('sent').reverse()].join(' ')} />
      {(['raw', 'sent'] as const).map(key => (
        // With its first point twice, the line of a single step is a dot.
        <polyline
          key={key}
          className={`dg-${key}`}
          points={[line(key)[0], ...line(key)].join(' ')}
          style={steps.length === 1 ? { strokeWidth: 8 } : {}}
        />
      ))}
      {marked('compacted').map(({ x }) => (
        <line key={x} className="dg-compacted" x1={x} x2={x} y1={TOP} y2={y(0)} />
      ))}
      {marked('pruned').map(({ x, sent }) => (
        <circle key={x} className="dg-pruned" cx={x} cy={y(sent)} r="4" />
      ))}
      {marked('recalled').map(({ x, sent }) => (
        <path key={x} className="dg-recalled" d={`M${x} ${y(sent) - 7}l5 9h-10z`} />
      ))}
      {marked('cacheBroke').map(({ x }) => (
        <path key={x} className="dg-cacheBroke" d={`M${x} ${y(0) + 5}l4 5l-4 5l-4-5z`} />
      ))}
      {points
        .filter(({ number }) => number === 1 || number % every === 0)
        .map(({ number, x }) => (
          <text key={number} x={x} y={HEIGHT - 6} textAnchor="middle">
            {number}
          </text>
        ))}
    </>
  )
}

interface Props {
  readonly steps: readonly PanelStep[]
  readonly chosen: number | undefined
  choose(step: number): void
}

export function Chart({ steps, chosen, choose }: Props): ReactElement {
  const t = useWords()
  const box = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(320)
  const [pointed, point] = useState<number>()
  useLayoutEffect(() => {
    const measure = (): void => setWidth(Math.max(200, box.current?.clientWidth ?? 0))
    const observer = new ResizeObserver(measure)
    if (box.current) observer.observe(box.current)
    measure()
    return () => observer.disconnect()
  }, [])
  const plot = useMemo(() => <Plot steps={steps} width={width} />, [steps, width])
  const count = steps.length
  const within = (step: number): number => Math.min(count, Math.max(1, Math.round(step)))
  const stepAt = ({ clientX, currentTarget }: MouseEvent): number =>
    within(1 + ((clientX - currentTarget.getBoundingClientRect().left - LEFT) / (width - LEFT - RIGHT)) * (count - 1))
  const now = within(pointed ?? chosen ?? count)
  const onKey = (event: KeyboardEvent): void => {
    const far = Math.ceil(count / 10)
    const by = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      PageDown: -far,
      PageUp: far,
      Home: -count,
      End: count,
    }[event.key]
    if (by !== undefined) point(within(now + by))
    else if (event.key === 'Enter' || event.key === ' ') choose(now)
    else return
    event.preventDefault()
  }
  const step = steps[now - 1] as PanelStep
  const facts = [
    `${t('sent')} ${whole(step.sent)}`,
    `${t('raw')} ${whole(step.raw)}`,
    ...MARKS.flatMap(([key, word]) => (step[key] ? t(word) : [])),
  ]
  const x = xOf(now, count, width)
  return (
    <figure className="dg-chart">
      <div
        ref={box}
        role="slider"
        tabIndex={0}
        aria-label={`${t('chart')}. ${t('chartHelp')}`}
        aria-valuemin={1}
        aria-valuemax={count}
        aria-valuenow={now}
        aria-valuetext={[t('step', now), ...facts].join(', ')}
        onMouseMove={event => point(stepAt(event))}
        onMouseLeave={() => point(undefined)}
        onBlur={() => point(undefined)}
        onClick={event => choose(stepAt(event))}
        onKeyDown={onKey}
      >
        <svg width={width} height={HEIGHT} aria-hidden="true">
          {plot}
          {(pointed ?? chosen) !== undefined && (
            <line className="dg-cursor" x1={x} x2={x} y1={TOP} y2={HEIGHT - BOTTOM} />
          )}
        </svg>
        {pointed !== undefined && (
          <div className="dg-tip" style={x > width / 2 ? { right: width - x + 10 } : { left: x + 10 }}>
            <b>{t('step', now)}</b>
            {facts.map(fact => (
              <span key={fact}>{fact}</span>
            ))}
          </div>
        )}
      </div>
      <figcaption>
        {[['raw', 'raw', '━'] as const, ['sent', 'sent', '━'] as const, ...MARKS].map(([key, word, sign]) => (
          <span key={key}>
            <i className={`dg-${key}`} data-sign={sign} aria-hidden="true" />
            {t(word)}
          </span>
        ))}
      </figcaption>
    </figure>
  )
}
