import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { describe, expect, onTestFinished } from 'vitest'
import { createGuard } from '../../src/index.js'
import { startBridge } from '../support/bridge.js'
import { BIN, cli } from '../support/cli.js'
import { historyOf, hostContract, storingHostContract } from '../support/host-contract.js'
import { CHAT_REPLY, startProxy, toolsOf } from '../support/proxy.js'
import { jsonLines, scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { answer, results } from '../support/sessions.js'
import { inGptmeShape, prefixesOf } from '../support/story.js'

/** A host that is handed its whole history for each request. `connect` gives its `send`, `recall` and `stop`. */
function resending(connect) {
  const start = async (earlier = []) => {
    const { send, recall, stop } = await connect()
    const outputs = [...earlier]
    return {
      recall,
      async run(more) {
        const done = outputs.length
        outputs.push(...more)
        let sent
        for (const history of prefixesOf(historyOf(outputs)).slice(done)) sent = await send(history)
        return sent
      },
      async restart() {
        await stop()
        return start(outputs)
      },
    }
  }
  return start
}

async function library() {
  const guard = await createGuard({ workspace: scratch() })
  onTestFinished(guard.close)
  const session = guard.session('s')
  return {
    send: async history => results((await session.prepare(history, { format: 'chat' })).messages),
    recall: async args => (await session.recall(args)).text,
    stop: guard.close,
  }
}

async function bridge() {
  const { prepare, send, end } = await startBridge()
  return {
    async send(history) {
      const given = inGptmeShape(history)
      const sent = (await prepare(0, given)).entries.map(({ index, message }) => message ?? given[index])
      return sent.filter(message => message.call_id).map(message => message.content)
    },
    recall: async args => (await send('call', { tool: 'density_recall', arguments: args })).ok.text,
    stop: end,
  }
}

async function proxy() {
  const upstream = await scriptedServer(() => CHAT_REPLY)
  const { chat, mcp, stop } = await startProxy(upstream.url)
  return {
    async send(history) {
      await chat(history, { session: 's' })
      return results(upstream.received.at(-1).body.messages)
    },
    recall: async args => (await (await mcp()).recall(args)).text,
    stop,
  }
}

/** The MCP server only answers calls, so the library sends the requests. */
async function mcpOverStdio() {
  const recall = async args => {
    const client = new Client({ name: 'test', version: '1' })
    const server = { command: process.execPath, args: [BIN, 'mcp'], env: process.env, cwd: scratch() }
    await client.connect(new StdioClientTransport(server))
    onTestFinished(() => client.close())
    return (await toolsOf(client).recall(args)).text
  }
  return { ...(await library()), recall }
}

describe.each(Object.entries({ library, bridge, proxy, mcpOverStdio }))('%s', (_, connect) =>
  storingHostContract(resending(connect)),
)

describe('replay', () =>
  hostContract(() => ({
    run(outputs) {
      const requests = join(scratch(), 'requests.jsonl')
      const input = JSON.stringify([...historyOf(outputs), answer('Done.')])
      expect(cli(['replay', '--requests', requests], { input }).status).toBe(0)
      return results(jsonLines(requests).at(-1).messages)
    },
  })))
