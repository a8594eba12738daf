import { readFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { unlessMissing } from '../../core/base/errors.js'

/** The id of the user who opened a loopback connection. Only Linux tells. */
export function userBehind({ remotePort = 0, localPort = 0 }: Socket): number | undefined {
  const address = (port: number): string => `[0-9A-F]*0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`
  // The other end's row. Four columns stand between its addresses and its user.
  const row = new RegExp(` ${address(remotePort)} ${address(localPort)}(?: +\\S+){4} +(\\d+)`)
  const tables = ['tcp', 'tcp6'].map(name => unlessMissing(() => readFileSync(`/proc/net/${name}`, 'latin1')))
  const user = row.exec(tables.join(''))?.[1]
  return user === undefined ? undefined : Number(user)
}
