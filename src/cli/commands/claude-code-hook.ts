import type { Command } from 'commander'

export function addClaudeCodeHook(program: Command): void {
  program
    .command('claude-code-hook')
    .description("serve Claude Code's plugin in JSON lines on standard input and output")
    .action(async () => {
      const [{ Hook }, { serveLines }, { dieWithParent }] = await Promise.all([
        import('../../hosts/claude-code/hook.js'),
        import('../../hosts/bridge/channel.js'),
        import('../../hosts/bridge/watchdog.js'),
      ])
      // A strategy's own logging must not end up among the replies.
      globalThis.console = new console.Console(process.stderr)
      // Its thread takes a while to start, so the first reply goes ahead of it.
      let answered = 0
      const watch = (): unknown => answered++ === 0 && setImmediate(dieWithParent)
      const hook = new Hook()
      await serveLines(process.stdin, process.stdout, request => hook.handle(request).finally(watch))
      await hook.close()
    })
}
