import type { IncomingMessage } from 'node:http'

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d{1,5})?$/i

/**
 * 403 for a request that a web page elsewhere could have made: through a name that was rebound to this machine, or
 * from another origin. Nothing for any other.
 */
export function rejectionOf(request: IncomingMessage): number | undefined {
  return LOOPBACK_HOST.test(request.headers.host ?? '') && isSameOrigin(request) ? undefined : 403
}

export function isSameOrigin({ headers }: IncomingMessage): boolean {
  const { host = '', origin } = headers
  const isOwn = origin === undefined || origin.replace(/^https?:\/\//, '').toLowerCase() === host.toLowerCase()
  return isOwn && headers['sec-fetch-site'] !== 'cross-site'
}

export function isLoopback(address: string): boolean {
  return LOOPBACK_HOST.test(address) || address === '::1'
}
