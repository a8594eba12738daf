import { once } from 'node:events'
import type { Command } from 'commander'
import { TOKEN_VARIABLE } from '../../hosts/proxy/access.js'
import { numberOption, type PolicyFlags, portOption, withEngine, withPolicyFlags } from '../engine.js'
import { print, tell } from '../io.js'

interface Flags extends PolicyFlags {
  readonly upstream: string
  readonly host: string
  readonly port: number
  readonly maxBody: number
  readonly contextWindow?: number
  readonly drain: number
  readonly keyHeader?: string[]
}

export function addProxy(program: Command): void {
  withPolicyFlags(program.command('proxy'))
    .description('compress the requests of any agent that can change its base URL')
    .requiredOption('--upstream <url>', "the provider; each request's path is appended to it")
    .addOption(portOption(7344))
    .option('--host <address>', `the address to listen on; any but loopback needs ${TOKEN_VARIABLE}`, '127.0.0.1')
    .option('--key-header <name...>', "a header that holds a caller's key, if the proxy does not know it")
    .addOption(numberOption('--max-body <MiB>', 'the largest request', 32, 400))
    .addOption(
      numberOption(
        '--context-window <tokens>',
        "the model's, so that pruning can forestall a compaction",
        undefined,
        1e9,
      ),
    )
    .addOption(numberOption('--drain <seconds>', 'how long requests may take to finish at a shutdown', 30, 3600))
    .action(async ({ upstream, host, port, maxBody, contextWindow, drain, keyHeader: keyHeaders, ...flags }: Flags) => {
      const { ProxyServer } = await import('../../hosts/proxy/server.js')
      const [token, mostBytes] = [process.env[TOKEN_VARIABLE] || undefined, Math.floor(maxBody * 1024 * 1024)]
      await withEngine(flags, async engine => {
        const proxy = new ProxyServer(engine, {
          upstream,
          host,
          port,
          token,
          mostBytes,
          contextWindow,
          keyHeaders,
          tell,
        })
        const stopped = Promise.race(['SIGINT', 'SIGTERM'].map(signal => once(process, signal)))
        print(`${await proxy.listen()}\n`)
        await stopped
        await proxy.drain(drain * 1000)
      })
    })
}
