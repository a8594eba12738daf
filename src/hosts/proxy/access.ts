import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { InputError } from '../../core/base/errors.js'
import { isLoopback, isSameOrigin, rejectionOf } from '../../panel/local-only.js'
import { OWNER_HEADER } from './owners.js'

export const TOKEN_HEADER = 'x-density-token'
export const TOKEN_VARIABLE = 'DENSITY_PROXY_TOKEN'
const SHORTEST_TOKEN = 16

export function checkBinding(host: string, token: string | undefined): void {
  if (token === undefined && !isLoopback(host))
    throw new InputError(`${host} is not a loopback address, so it needs a token in ${TOKEN_VARIABLE}`)
  if (token !== undefined && token.length < SHORTEST_TOKEN)
    throw new InputError(`${TOKEN_VARIABLE} must have ${SHORTEST_TOKEN} characters or more`)
}

/** Why a request is not let in, if it is not. With a token any Host will do, since a rebound name cannot know it. */
export function refusalOf(
  request: IncomingMessage,
  token: string | undefined,
): [status: number, cause: string] | undefined {
  if (token === undefined ? rejectionOf(request) : !isSameOrigin(request))
    return [403, 'the request comes from another origin, or names a Host that is not this machine']
  if ((request.headers[OWNER_HEADER]?.length ?? Infinity) < SHORTEST_TOKEN)
    return [400, `the header ${OWNER_HEADER} must hold a secret of ${SHORTEST_TOKEN} characters or more`]
  const isKnown = token === undefined || isSecret(request.headers[TOKEN_HEADER], token)
  return isKnown ? undefined : [401, `the header ${TOKEN_HEADER} must hold the proxy's token`]
}

export function isSecret(given: unknown, secret: string): boolean {
  const digest = (text: unknown): Buffer =>
    createHash('sha256')
      .update(String(text ?? ''))
      .digest()
  return timingSafeEqual(digest(given), digest(secret))
}
