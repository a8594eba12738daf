import type { Command } from 'commander'

export function addBridge(program: Command): void {
  program
    .command('bridge')
    .description('serve a host in JSON lines on standard input and output, as the gptme plugin uses it')
    .action(async () => {
      const [{ Bridge }, { serveLines }, { dieWithParent }] = await Promise.all([
        import('../../hosts/bridge/bridge.js'),
        import('../../hosts/bridge/channel.js'),
        import('../../hosts/bridge/watchdog.js'),
      ])
      // A strategy's own logging must not end up among the replies.
      globalThis.console = new console.Console(process.stderr)
      dieWithParent()
      const bridge = new Bridge()
      await serveLines(process.stdin, process.stdout, (request, ask) => bridge.handle(request, ask))
      await bridge.close()
    })
}
