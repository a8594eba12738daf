import type { Locale } from '../../core/base/locale.js'

const STYLE = `
:root { color-scheme: light dark; --text: light-dark(#15181d, #eceef1); --soft: light-dark(#555c66, #a9afb8);
  --page: light-dark(#fff, #151517); --line: #8885; --blue: light-dark(#2456c4, #7ba4ff);
  --good: light-dark(#0f7040, #4cd08d); --bad: light-dark(#bf2229, #ff8589); }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); max-width: 960px; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere; font-variant-numeric: tabular-nums; }
h1 { font-size: 1.4rem; } h2 { font-size: 1.05rem; margin: 2rem 0 .4rem; } p { margin: .4rem 0; color: var(--soft); }
.lead { font-size: 1.2rem; font-weight: 600; } li { margin: .3rem 0; } code { font-size: .9em; }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; }
th, td { text-align: right; padding: .25rem .5rem; border-bottom: 1px solid var(--line); }
th { overflow-wrap: normal; } td:not(:first-child) { white-space: nowrap; } tr > :first-child { text-align: left; }
@media (max-width: 700px) {
  thead { display: none; } tr { display: block; padding: .5rem 0; border-bottom: 1px solid var(--line); }
  td { display: flex; justify-content: space-between; border: 0; padding: 0; } td:first-child { font-weight: 600; } td:empty { display: none; }
  td:not(:first-child)::before { content: attr(data-label); color: var(--soft); }
}
figure { margin: 1rem 1.2rem 0 4rem; } figcaption { margin: 1.8rem -1.2rem 0 -4rem; color: var(--soft); }
figcaption span { display: inline-block; margin-right: 1em; }
svg { overflow: visible; font-size: 12px; } text { fill: var(--soft); } line { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; vector-effect: non-scaling-stroke; } circle { fill: currentColor; }
line.rule { stroke: var(--soft); stroke-dasharray: 4 3; } text.name { fill: currentColor; font-weight: 600; }
.soft { color: var(--soft); } .blue { color: var(--blue); } .good { color: var(--good); } .bad { color: var(--bad); }`

export function escaped(text: string): string {
  return text.replace(/[&<>"']/g, character => `&#${character.charCodeAt(0)};`)
}

/** Text in which backticks mark what to type. */
const withCode = (text: string): string => escaped(text).replace(/`([^`]+)`/g, '<code>$1</code>')

export const heading = (text: string): string => `<h2>${escaped(text)}</h2>`
export const paragraph = (text: string, kind = ''): string => `<p class="${kind}">${withCode(text)}</p>`
export const list = (texts: readonly string[]): string =>
  `<ul>${texts.map(text => `<li>${withCode(text)}</li>`).join('')}</ul>`

/** The first row is the header. In a narrow window each row becomes a card, and a loss is red in any. */
export function table([header = [], ...rows]: readonly (readonly string[])[]): string {
  const cell = (text: string, column: number): string =>
    `<td data-label="${escaped(header[column] ?? '')}"${/^-[\d.]+%$/.test(text) ? ' class="bad"' : ''}>${escaped(text)}</td>`
  const head = header.map(text => `<th>${escaped(text)}</th>`).join('')
  return `<table><thead><tr>${head}</tr></thead><tbody>${rows.map(row => `<tr>${row.map(cell).join('')}</tr>`).join('\n')}</tbody></table>`
}

/** A page that needs no script and loads nothing. `parts` are HTML. */
export function page(title: string, parts: readonly string[], locale: Locale): string {
  return `<!doctype html>
<html lang="${locale}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${escaped(title)}</title><style>${STYLE}</style></head>
<body><main><h1>${escaped(title)}</h1>\n${parts.join('\n')}</main></body></html>\n`
}
