import { answer, code, output, step, user } from './sessions.js'
import { linesOf, recordsJson, serviceLog, taggedRead, times, unifiedDiff } from './texts.js'

export const NOTES = 'Hi there.\nThe legacy_id column must never be dropped, because billing reads it.\nBye now.'
export const PORT_RULE = 'The database port must always be 5433.'
export const SUMMARY = 'Summary: the user asked for a look at the shop, and some reports were run.'

const jobs = (from, count) =>
  times(count, i =>
    step('bash', { command: `report ${from + i}` }, output(`job${from + i}`, 40), `j${from + i}`),
  ).flat()

/** Two turns in Chat Completions shape, in which each entry strategy, a document and a repeat come up. */
export const story = (opening = `Look at the shop. ${PORT_RULE}`) => [
  { role: 'system', content: 'You are a careful assistant.' },
  user(opening),
  ...step('read', { file_path: 'notes.md' }, NOTES, 'notes'),
  ...step('bash', { command: 'curl /parts' }, recordsJson(), 'json'),
  ...step('bash', { command: './status' }, serviceLog(60, { 30: 'ERROR cannot open /srv/stock.db' }), 'log'),
  ...step('read', { file_path: 'cart.js' }, taggedRead('cart.js', code('cart', 40)), 'code'),
  ...step('read', { file_path: 'cart.js' }, taggedRead('cart.js', code('cart', 40)), 'again'),
  ...step('bash', { command: 'git diff' }, unifiedDiff(), 'diff'),
  ...jobs(0, 3),
  answer('All is in order.'),
  user('Go on with the rest.'),
  ...step(
    'bash',
    { command: 'grep -rn load .' },
    linesOf(30, i => `packages/server/source/routes/orders${i >> 4}.js:${i + 1}:  load(${i})`),
    'grep',
  ),
  ...jobs(3, 4),
]

/** The history before each of its assistant messages, and the whole of it. */
export const prefixesOf = history =>
  times(history.length, i => history.slice(0, i + 1)).filter(
    ({ length }) => length === history.length || history[length].role === 'assistant',
  )

/** The history after a compaction that kept its last two calls. */
export const compactedFrom = history => [history[0], user(SUMMARY), ...history.slice(-4)]

export const inAnthropicShape = history =>
  history
    .filter(({ role }) => role !== 'system')
    .map(({ role, content, tool_calls: [call] = [], tool_call_id }) => {
      if (role === 'tool')
        return {
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: tool_call_id, content: [{ type: 'text', text: content }] }],
        }
      if (!call) return { role, content }
      const { name, arguments: args } = call.function
      return { role, content: [{ type: 'tool_use', id: call.id, name, input: JSON.parse(args) }] }
    })

export const inResponsesShape = history =>
  history.map(({ role, content, tool_calls: [call] = [], tool_call_id }) => {
    if (role === 'tool') return { type: 'function_call_output', call_id: tool_call_id, output: content }
    return call ? { type: 'function_call', call_id: call.id, ...call.function } : { role, content }
  })

export const inGptmeShape = history =>
  history.map(({ role, content, tool_calls: [call] = [], tool_call_id }) => {
    if (role === 'tool') return { role: 'system', content, call_id: tool_call_id }
    return { role, content: call ? `@${call.function.name}(${call.id}): ${call.function.arguments}` : content }
  })
