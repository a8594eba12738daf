import type { IncomingMessage } from 'node:http'

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d{1,5})?$/i

/**
 * 403 for a request that a web page elsewhere could have made: through a name that was rebound to this machine, or
 * from another origin. Nothing for any other.
 */
export function rejectionOf({ headers }: IncomingMessage): number | undefined {
  const { host = '', origin } = headers
  const isSameOrigin = origin === undefined || origin.replace(/^https?:\/\//, '').toLowerCase() === host.toLowerCase()
  return LOOPBACK_HOST.test(host) && isSameOrigin && headers['sec-fetch-site'] !== 'cross-site' ? undefined : 403
}
