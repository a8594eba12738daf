import { createHash } from 'node:crypto'
import { gzipSync } from 'node:zlib'
import { sse, startProxy } from './proxy.js'
import { scriptedServer } from './server.js'

export const BASH = { name: 'bash', input_schema: { type: 'object' } }
export const RECALL_TOOL = { name: 'mcp__density__density_recall', input_schema: { type: 'object' } }
export const DROP_BETA = 'thinking-binding-controls-2026-08-01'

const signatureOf = ({ system, tools = [], messages }, end) =>
  createHash('sha256')
    .update(JSON.stringify([system, tools.filter(tool => !tool.defer_loading), messages.slice(0, end)]))
    .digest('hex')

/** Anthropic as it documents its check: thinking is signed against all before it, and the token counter checks too. */
export async function signingUpstream() {
  let calls = 0
  return scriptedServer((call, response) => {
    const { body, headers, path } = call
    const refuse = message => {
      call.refused = true
      const error = JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } })
      response.writeHead(400, { 'content-type': 'application/json', 'content-encoding': 'gzip' }).end(gzipSync(error))
    }
    const choice = body.thinking?.block_binding?.prefix_mismatch_behavior
    if (choice && !headers['anthropic-beta']?.split(',').includes(DROP_BETA)) return refuse('block_binding: unknown')
    if (body.max_tokens === 0) return refuse('max_tokens: too small')
    const isStale = ({ content: [block] }, at) =>
      block.type === 'thinking' && !block.signature.startsWith(signatureOf(body, at))
    if (body.messages.some(isStale) && choice !== 'drop_block')
      return refuse('The thinking block is bound to a different conversation.')
    const input_tokens = JSON.stringify(body.messages).length
    if (path.includes('count_tokens')) return { input_tokens }
    const thinking = {
      type: 'thinking',
      thinking: 'So.',
      signature: `${signatureOf(body, body.messages.length)}-${calls}`,
    }
    const use = { type: 'tool_use', id: `toolu_${++calls}`, name: 'bash', input: { command: `report ${calls}` } }
    const content = body.model === 'claude-sonnet-4-5' ? [use] : [thinking, use]
    const message = { role: 'assistant', content, usage: { input_tokens, output_tokens: 9 } }
    if (!body.stream) return message
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sse(eventsOf(message)))
  })
}

/** A signature comes in a delta of its own. */
const eventsOf = ({ content, ...message }) => [
  { type: 'message_start', message: { ...message, content: [] } },
  ...content.flatMap(({ signature, ...block }, index) => [
    { type: 'content_block_start', index, content_block: signature ? { ...block, signature: '' } : block },
    ...(signature ? [{ type: 'content_block_delta', index, delta: { type: 'signature_delta', signature } }] : []),
  ]),
]

function messageIn(stream) {
  const content = []
  for (const { index, content_block, delta } of stream.match(/(?<=^data: ).*/gm).map(json => JSON.parse(json)))
    if (index !== undefined) content[index] = content_block ?? { ...content[index], signature: delta.signature }
  return { content }
}

/** A client of that upstream, through a proxy. Each `turn` sends the history, and adds the answer and its result. */
export class Agent {
  constructor(settings) {
    Object.assign(this, {
      key: 'key-a',
      session: 'one',
      model: 'claude-opus-5-5',
      tools: [BASH, RECALL_TOOL],
      history: [{ role: 'user', content: 'Check the shop.' }],
      ...settings,
    })
  }

  /** A copy that goes on by itself. */
  with(changes) {
    return new Agent({ ...this, history: [...this.history], ...changes })
  }

  async send(path = '/v1/messages') {
    const { key, session, model, tools, history, headers, body } = this
    const reply = await fetch(this.proxy.url + path, {
      method: 'POST',
      headers: { 'x-api-key': key, ...(session && { 'x-claude-code-session-id': session }), ...headers },
      body: JSON.stringify({ model, max_tokens: 99, tools, messages: history, ...body }),
    })
    const read = reply.headers.get('content-type').includes('event-stream') ? messageIn : JSON.parse
    return { status: reply.status, recovered: reply.headers.get('x-density-recovered'), body: read(await reply.text()) }
  }

  async turn(...results) {
    for (const content of results) {
      const { status, body } = await this.send()
      if (status !== 200) throw new Error(`${status}: ${body.error.message}`)
      const result = { type: 'tool_result', tool_use_id: body.content.at(-1).id, content }
      this.history.push({ role: 'assistant', content: body.content }, { role: 'user', content: [result] })
    }
    return this
  }
}

export async function signedSession(settings, options) {
  const { url, received } = await signingUpstream()
  const proxy = await startProxy(url, options)
  return {
    url,
    proxy,
    received,
    agent: new Agent({ proxy, ...settings }),
    last: () => received.at(-1),
    refusals: () => received.filter(({ refused }) => refused).length,
  }
}
