import { once } from 'node:events'
import type { Command } from 'commander'
import { type PolicyFlags, withConfigFlags, withEngine } from '../engine.js'

export function addMcp(program: Command): void {
  withConfigFlags(program.command('mcp'))
    .description('serve density_recall and premise_anchor over MCP, on standard input and output')
    .action(async (flags: PolicyFlags) => {
      const [{ StdioServerTransport }, { mcpServer }] = await Promise.all([
        import('@modelcontextprotocol/sdk/server/stdio.js'),
        import('../../hosts/mcp/server.js'),
      ])
      // A strategy's own logging must not end up among the replies.
      globalThis.console = new console.Console(process.stderr)
      await withEngine(flags, async engine => {
        await mcpServer(engine).connect(new StdioServerTransport())
        await once(process.stdin, 'end')
      })
    })
}
