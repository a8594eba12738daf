// An MCP server on standard input and output, whose one tool returns the file that the command line names.
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'stock', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'list', description: 'Lists parts.', inputSchema: { type: 'object' } }] }),
  'tools/call': () => ({ content: [{ type: 'text', text: readFileSync(process.argv[2], 'utf8') }] }),
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: answers[method]?.(params) ?? {} }))
}
