import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import type { Command } from 'commander'
import { InputError } from '../../../core/errors.js'
import { type PolicyFlags, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

export function addDashboard(program: Command): void {
  withConfigFlags(program.command('dashboard'))
    .description('serve the panel on this machine, for the sessions of any host')
    .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one', '7343')
    .action(async (flags: PolicyFlags & { port: string }) => {
      if (!/^\d+$/.test(flags.port) || Number(flags.port) > 65_535)
        throw new InputError('--port must be a number from 0 to 65535')
      const { serveDashboard } = await import('../../panel/dashboard.js')
      await withEngine(flags, async engine => {
        const server = await serveDashboard(engine, Number(flags.port))
        print(`http://127.0.0.1:${(server.address() as AddressInfo).port}\n`)
        await Promise.race(['SIGINT', 'SIGTERM'].map(signal => once(process, signal)))
        server.close().closeAllConnections()
      })
    })
}
