import { countTokens } from 'gpt-tokenizer'
import { cli } from './cli.js'
import { output } from './sessions.js'
import { recordsJson, serviceLog, sourceCode, times } from './texts.js'

/** A workspace, and the shell commands of a session in it that gets both rewrites and prunes. */
export const WORKSPACE = {
  'app.log': serviceLog(150, { 75: 'ERROR disk is full' }),
  'parts.json': recordsJson(),
  'cart.js': sourceCode(),
  ...Object.fromEntries(times(24, i => [`report${i}.sh`, `cat <<E\n${output(`job${i}`, 100)}\nE`])),
}
export const COMMANDS = ['cat app.log', 'cat parts.json', 'cat -n cart.js', ...times(24, i => `sh report${i}.sh`)]

const TEXTS = new Set(['content', 'text', 'system', 'arguments'])

function textsIn(value, key) {
  if (typeof value === 'string') return TEXTS.has(key) ? [value] : []
  if (Array.isArray(value)) return value.flatMap(element => textsIn(element, key))
  return Object.entries(value ?? {}).flatMap(([name, inner]) =>
    name === 'input' ? JSON.stringify(inner) : textsIn(inner, name),
  )
}

/** What the model received, less the host's own tool declarations, which a replay leaves out. */
function received(requests) {
  const counts = new Map()
  const count = text => counts.get(text) ?? counts.set(text, countTokens(text)).get(text)
  return requests
    .flatMap(({ system, messages, tools = [] }) => [
      ...textsIn({ system, messages }),
      ...tools.map(tool => JSON.stringify(tool)).filter(tool => /density_recall|premise_anchor/.test(tool)),
    ])
    .reduce((sum, text) => sum + count(text), 0)
}

/** In percent of the tokens: what the requests with the product saved on those without, and what `replay` says of the latter's log. */
export function liveAndReplayed(guarded, plain, log) {
  const [report] = JSON.parse(cli(['replay', log, '--json']).out).sessions
  return { live: 100 * (1 - received(guarded) / received(plain)), replayed: report.tokensSaved, report }
}
