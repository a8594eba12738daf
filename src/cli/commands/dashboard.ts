import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import type { Command } from 'commander'
import { type PolicyFlags, portOption, withConfigFlags, withEngine } from '../engine.js'
import { print } from '../io.js'

export function addDashboard(program: Command): void {
  withConfigFlags(program.command('dashboard'))
    .description('serve the panel on this machine, for the sessions of any host')
    .addOption(portOption(7343))
    .action(async (flags: PolicyFlags & { port: number }) => {
      const { serveDashboard } = await import('../../panel/dashboard.js')
      await withEngine(flags, async engine => {
        const server = await serveDashboard(engine, flags.port)
        print(`http://127.0.0.1:${(server.address() as AddressInfo).port}\n`)
        await Promise.race(['SIGINT', 'SIGTERM'].map(signal => once(process, signal)))
        server.close().closeAllConnections()
      })
    })
}
