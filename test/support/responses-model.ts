import { randomUUID } from 'node:crypto'
import { sse } from './proxy.js'

/** What Codex's default model says to call tools. */
export const script = input => ({ type: 'custom_tool_call', name: 'exec', input })
export const shell = cmd => script(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`)
export const call = (namespace, name, args) => ({
  type: 'function_call',
  namespace,
  name,
  arguments: JSON.stringify(args),
})
export const words = text => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] })

/** Streams one item as a reply of the Responses API. `tokens` is the size that it reports for the request. */
export function streamItem(response, { tokens = 100, ...given }) {
  const item = { ...(given.name && { call_id: `call_${randomUUID()}` }), ...given }
  const [id, usage] = [randomUUID(), { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 }]
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(
    sse([
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.added', item },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ]),
  )
}

const partsOf = content => (Array.isArray(content) ? content.map(part => part.text ?? '') : [content ?? ''])

/** For each result in a request, its texts. */
export const outputsOf = ({ body }) => body.input.flatMap(({ output }) => (output ? [partsOf(output)] : []))
export const lastOutput = request => outputsOf(request).at(-1).join('\n')
export const messagesOf = ({ body }) =>
  body.input.flatMap(({ content }) => (content ? partsOf(content).join('\n') : []))
export const markerIn = text => /#density-\w+/.exec(text)[0]
