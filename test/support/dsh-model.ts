import { randomUUID } from 'node:crypto'
import { scriptedServer } from './server.js'

const blocksOf = content => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const textOf = content => blocksOf(content).reduce((all, { text = '' }) => all + text, '')

/** These read a request in either dialect: 0.2.1 speaks Anthropic Messages, and earlier versions Chat Completions. */
export const toolResults = ({ messages }) =>
  messages.flatMap(({ role, content }) =>
    role === 'tool'
      ? textOf(content)
      : blocksOf(content).flatMap(block => (block.type === 'tool_result' ? textOf(block.content) : [])),
  )
export const stubsIn = request => toolResults(request).filter(text => text.includes('[stub]'))
export const toolNames = ({ tools = [] }) => tools.map(tool => (tool.function ?? tool).name)
export const plainTexts = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'tool' ? [] : blocksOf(content).flatMap(({ text }) => text ?? [])))

export function chatStream(step, tokens) {
  const call = Array.isArray(step) && {
    index: 0,
    id: randomUUID(),
    type: 'function',
    function: { name: step[0], arguments: JSON.stringify(step[1]) },
  }
  const usage = { prompt_tokens: tokens, completion_tokens: 20 }
  const chunks = [
    { choices: [{ delta: call ? { tool_calls: [call] } : { content: step } }] },
    { choices: [{ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage },
  ]
  return `${chunks.map(chunk => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`
}

export function messagesStream(step, tokens, model, thinks) {
  const isCall = Array.isArray(step)
  const thinking = [
    { type: 'thinking', thinking: '', signature: '' },
    { type: 'thinking_delta', thinking: 'One step more.' },
    { type: 'signature_delta', signature: randomUUID() },
  ]
  const answer = isCall
    ? [
        { type: 'tool_use', id: `toolu_${randomUUID()}`, name: step[0], input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(step[1]) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: step },
      ]
  const usage = { input_tokens: tokens, output_tokens: 20 }
  const events = [
    {
      type: 'message_start',
      message: { id: randomUUID(), type: 'message', role: 'assistant', model, content: [], usage },
    },
    ...(thinks ? [thinking, answer] : [answer]).flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map(delta => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: isCall ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
  return events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}

/**
 * The model behind a real DSH. A step of `script` is a text or `[tool, args]`, or a function of the request that gives
 * one. Summaries, DSH's and ours, go to `sideCalls`. Through Anthropic Messages, every step comes with signed thinking.
 */
export async function dshModel({ summary = 'Work went on.' }) {
  const model = { script: [], requests: [], sideCalls: [] }
  const { url } = await scriptedServer(async ({ body, headers, raw, path }, response) => {
    const isSide = 'x-deepseek-harness-compact' in headers || raw.includes('You keep the notes')
    ;(isSide ? model.sideCalls : model.requests).push(body)
    const next = isSide ? summary : (model.script.shift() ?? 'Done.')
    const step = typeof next === 'function' ? await next(body) : next
    const tokens = Math.ceil(Buffer.byteLength(raw) / 4)
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(path.includes('/messages') ? messagesStream(step, tokens, body.model, !isSide) : chatStream(step, tokens))
  })
  return Object.assign(model, { url })
}
