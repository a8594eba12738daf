import { type Locale, say } from '../../core/base/locale.js'
import { formatPercent } from '../table.js'
import type { ReplayStep } from './replay.js'
import { type ReplayReport, reportNotes, reportRows } from './report.js'
import { switchedOffIn } from './switched-off.js'

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --raw: #8a93a3; --sent: #2f6fed; --edit: #1a9c6b; --bad: #e0483e; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 960px; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1rem; margin: 2rem 0 0; overflow-wrap: anywhere; } p { margin: .4rem 0; opacity: .8; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; margin-bottom: 1rem; }
th, td { text-align: right; padding: .25rem .5rem; border-bottom: 1px solid var(--line); }
th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left; } td:nth-child(2) { white-space: nowrap; } td:first-child { overflow-wrap: anywhere; } tr:last-child { font-weight: 600; }
svg { width: 100%; font-size: 11px; } text { fill: currentColor; opacity: .7; } line { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; } circle { fill: currentColor; }
.raw { color: var(--raw); } .sent { color: var(--sent); } .edit { color: var(--edit); } .bad { color: var(--bad); }
line.cut { stroke: var(--raw); stroke-dasharray: 4 3; }`

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [920, 220, 56, 10, 24]

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, character => `&#${character.charCodeAt(0)};`)
}

function chart(steps: readonly ReplayStep[], title: string): string {
  const largest = steps.reduce((most, step) => Math.max(most, step.raw, step.sent), 4)
  const magnitude = 10 ** Math.floor(Math.log10(largest / 4))
  const tick = Math.ceil(largest / 4 / magnitude) * magnitude
  const x = (index: number): string => (LEFT + ((WIDTH - LEFT - 12) * index) / Math.max(1, steps.length - 1)).toFixed(1)
  const y = (tokens: number): string => (HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * tokens) / (tick * 4)).toFixed(1)
  const grid = [0, 1, 2, 3, 4].map(n => {
    const label = `<text x="${LEFT - 6}" y="${y(n * tick)}" dy="4" text-anchor="end">${(n * tick).toLocaleString('en')}</text>`
    return `<line x1="${LEFT}" x2="${WIDTH}" y1="${y(n * tick)}" y2="${y(n * tick)}"/>${label}`
  })
  const numbers = [...new Set([0, steps.length >> 1, steps.length - 1])].map(
    i => `<text x="${x(i)}" y="${HEIGHT - 6}" text-anchor="middle">${i + 1}</text>`,
  )
  const curves = (['raw', 'sent'] as const).map(
    key => `<polyline class="${key}" points="${steps.map((step, i) => `${x(i)},${y(step[key])}`).join(' ')}"/>`,
  )
  const marks = steps.map((step, i) => {
    const dot = (kind: string): string => `<circle class="${kind}" cx="${x(i)}" cy="${y(step.sent)}" r="3.5"/>`
    const cut = step.compacted ? `<line class="cut" x1="${x(i)}" x2="${x(i)}" y1="${TOP}" y2="${y(0)}"/>` : ''
    return cut + (step.starved ? dot('bad') : step.edited ? dot('edit') : '')
  })
  return `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escaped(title)}">${[...grid, ...numbers, ...curves, ...marks].join('')}</svg>`
}

/** A page that needs no script and loads nothing. */
export function reportPage(report: ReplayReport, locale: Locale): string {
  const title = say(locale, 'Density Guard replay', 'Density Guard 回放')
  const about = say(locale, 'Tokens in context, by step', '各步骤的上下文 token 数')
  const rows = reportRows(report, locale).map((row, index) => {
    const cell = index === 0 ? 'th' : 'td'
    return `<tr>${row.map(text => `<${cell}>${escaped(text)}</${cell}>`).join('')}</tr>`
  })
  const key = [
    `<b class="raw">━</b> ${say(locale, 'as recorded', '原始')}`,
    `<b class="sent">━</b> ${say(locale, 'as sent', '实际发送')}`,
    `<b class="edit">●</b> ${say(locale, 'history edited', '历史被编辑')}`,
    `<b class="bad">●</b> ${say(locale, 'starved', '缺料')}`,
    `<b class="raw">┆</b> ${say(locale, 'compaction', '压缩')}`,
  ].join(' &ensp; ')
  const sections = report.sessions
    .filter(session => session.steps.length > 0)
    .map(({ file, steps, tokensSaved, billSaved }) => {
      const saved = say(
        locale,
        `tokens saved ${formatPercent(tokensSaved)}, bill saved ${formatPercent(billSaved)}`,
        `token 节省 ${formatPercent(tokensSaved)}，费用节省 ${formatPercent(billSaved)}`,
      )
      return `<h2>${escaped(file)}</h2><p>${about} · ${saved}</p>${chart(steps, about)}<p>${key}</p>`
    })
  const notes = [...reportNotes(report, locale), ...report.unreadable.map(({ cause }) => cause)].map(
    note => `<p>${escaped(note)}</p>`,
  )
  const warnings = switchedOffIn(report.sessions, locale).map(
    line => `<p class="bad" role="alert">${escaped(line)}</p>`,
  )
  return `<!doctype html>
<html lang="${locale}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${title}</title><style>${STYLE}</style></head>
<body><h1>${title}</h1>${warnings.join('')}<table>${rows.join('\n')}</table>\n${[...notes, ...sections].join('\n')}</body></html>\n`
}
