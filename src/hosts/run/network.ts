import type { Agent } from 'node:http'
import { HttpsProxyAgent } from 'https-proxy-agent'
import { getProxyForUrl } from 'proxy-from-env'
import type { Unwired } from './client.js'

const PROXY_VARIABLE = /^(?:https?|all|no)_proxy$/i

/** Takes over a client's network proxy. Returns what the client needs in order to reach loopback without it. */
export function adoptProxy(env: NodeJS.ProcessEnv): Record<string, string> {
  const given = Object.entries(env).filter(([name, value]) => PROXY_VARIABLE.test(name) && value)
  Object.assign(process.env, Object.fromEntries(given))
  const spared = env.no_proxy || env.NO_PROXY
  if (given.every(([name]) => /^no_/i.test(name)) || spared === '*') return {}
  const list = spared ? `${spared},127.0.0.1` : '127.0.0.1'
  return { NO_PROXY: list, no_proxy: list }
}

export function whyUnreachable(upstream: string): Unwired | undefined {
  const proxy = getProxyForUrl(upstream)
  return proxy === '' || (/^https?:/i.test(proxy) && URL.canParse(proxy))
    ? undefined
    : { off: 'the network proxy is not one for HTTP. Set HTTPS_PROXY to an http:// URL' }
}

/** None for an upstream that is reached directly. */
export function agentFor(upstream: string): Agent | undefined {
  const proxy = getProxyForUrl(upstream)
  return proxy ? new HttpsProxyAgent(proxy) : undefined
}
