import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { onTestFinished } from 'vitest'
import { BIN } from './cli.js'
import { scratch } from './scratch.js'

export const RECALL = { type: 'function', function: { name: 'mcp__density__density_recall', parameters: {} } }
export const CHAT_REPLY = {
  choices: [{ index: 0, message: { role: 'assistant', content: 'Seen.' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 900, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 600 } },
}

export const sse = events =>
  events.map(event => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('')

/** The built command, serving on a free port. */
export async function startProxy(upstream, { args = [], env = {}, cwd = scratch() } = {}) {
  const child = spawn(process.execPath, [BIN, 'proxy', '--upstream', upstream, '--port', '0', ...args], {
    cwd,
    env: { ...process.env, ...env },
  })
  const ended = once(child, 'close')
  const stop = async () => {
    child.kill()
    return (await ended)[0]
  }
  onTestFinished(stop)
  const proxy = { stop, said: '' }
  child.stderr.on('data', chunk => (proxy.said += chunk))
  const [line] = await Promise.race([
    once(child.stdout, 'data'),
    ended.then(() => Promise.reject(new Error(proxy.said))),
  ])
  const url = String(line).trim().replace('0.0.0.0', '127.0.0.1')

  /** Without fetch, which would decode the reply and refuse some headers. */
  const raw = (path, body, headers = {}, method = body === undefined ? 'GET' : 'POST') =>
    new Promise((resolve, reject) => {
      const call = request(url, { path, method, headers }, reply =>
        buffer(reply).then(
          bytes => resolve({ status: reply.statusCode, headers: reply.headers, bytes, text: String(bytes) }),
          reject,
        ),
      )
      call.on('error', reject).end(body)
    })
  return Object.assign(proxy, {
    url,
    raw,
    chat: (messages, { key = 'key-a', session, tools = [RECALL] } = {}) =>
      raw('/v1/chat/completions', JSON.stringify({ model: 'gpt', messages, tools }), {
        authorization: `Bearer ${key}`,
        ...(session && { 'x-density-session': session }),
      }),
    async mcp(key = 'key-a') {
      const client = new Client({ name: 'test', version: '1' })
      const requestInit = { headers: { authorization: `Bearer ${key}` } }
      await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/density/mcp`), { requestInit }))
      onTestFinished(() => client.close())
      return toolsOf(client)
    },
  })
}

export function toolsOf(client) {
  const call = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args })
    return { text: content[0].text, isError }
  }
  return { client, recall: args => call('density_recall', args), anchor: args => call('premise_anchor', args) }
}
