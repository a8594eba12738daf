import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js'
import { isRecallTool } from '../../core/base/marker.js'
import type { Engine } from '../../core/contract/engine.js'
import { fixedLocale } from '../../core/contract/policy.js'
import { callTool, ourTools } from '../../core/contract/tools.js'
import { packageVersion } from '../../files/package-root.js'

/** The SDK's lower-level server, since it takes the JSON Schemas that every other host gets. `owner` is a credential of the proxy. */
export function mcpServer(engine: Engine, owner?: string): Server {
  const [tools, locale] = [engine.toolsOf(owner), fixedLocale(engine.policy())]
  const server = new Server({ name: 'density-guard', version: packageVersion() }, { capabilities: { tools: {} } })
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: ourTools(locale).map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: 'object' as const },
      // The anchor tool can take an entry off its list.
      annotations: {
        readOnlyHint: isRecallTool(name),
        destructiveHint: !isRecallTool(name),
        idempotentHint: true,
        openWorldHint: false,
      },
      // Claude Code would otherwise keep the tool out of requests until the model searches for it.
      _meta: { 'anthropic/alwaysLoad': true },
    })),
  }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const names = ourTools(locale).map(({ name }) => name)
    // What a tool says of its arguments is for the model to read. That there is no such tool is for the client.
    if (!names.includes(params.name))
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool ${JSON.stringify(params.name)}, only ${names.join(' and ')}.`,
      )
    const { text, isError } = await callTool(tools, params.name, params.arguments ?? {})
    return { content: [{ type: 'text', text }], isError }
  })
  return server
}
