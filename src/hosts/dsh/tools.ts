import type { AnchorAnswer, HostTools, ToolDefinition } from '../../core/contract/tools.js'
import { ANCHOR_TOOL } from '../../core/contract/tools.js'
import type { DshTool } from './host.js'

/** One of our tools as DSH takes it. */
export function dshTool(tool: ToolDefinition, session: Promise<HostTools>): DshTool {
  if (tool.name === ANCHOR_TOOL) {
    return {
      ...tool,
      output: {
        schema: { type: 'object', additionalProperties: true },
        render: (_, answer: AnchorAnswer) => [{ type: 'text', text: JSON.stringify(answer) }],
      },
      execute: async args => (await session).anchor(args),
    }
  }
  return {
    ...tool,
    output: { schema: { type: 'string' }, render: (_, text: string) => [{ type: 'text', text }] },
    async execute(args: unknown): Promise<string> {
      const { text, isError } = await (await session).recall(args)
      // This is how a tool tells DSH that the call failed.
      if (isError) throw new Error(text)
      return text
    },
  }
}
