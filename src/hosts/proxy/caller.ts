import type { IncomingMessage } from 'node:http'
import { digestOf } from '../../core/base/text.js'
import type { Origin } from '../../core/contract/status.js'

/** A secret of the client's own, which stands in for a key that changes. */
export const OWNER_HEADER = 'x-density-owner'
const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key']
const SESSION_HEADERS = [
  'x-density-session',
  'x-claude-code-session-id',
  'x-deepseek-harness-session-id',
  'x-session-id',
  'session-id',
  'session_id',
  'conversation_id',
]
const AGENT_HEADERS = ['x-claude-code-agent-id', 'thread-id']
const SUBAGENT_HEADERS = ['x-claude-code-agent-id', 'x-openai-subagent']

/** What the ids of all of one credential's sessions start with. A key gives the same whichever header carries it. */
export function ownerOf({ headers, url = '' }: IncomingMessage): string {
  const query = new URLSearchParams(url.split('?')[1])
  const given = headers[OWNER_HEADER]
    ? [headers[OWNER_HEADER]]
    : [...KEY_HEADERS.map(name => headers[name]), query.get('key'), query.get('api_key')]
  const keys = new Set(given.flatMap(value => (value ? [String(value).replace(/^Bearer\s+/i, '')] : [])))
  return `proxy-${digestOf(JSON.stringify(['density-guard owner', ...[...keys].sort()])).slice(0, 24)}`
}

/** The client's own name for the conversation, if it sends one, and for the agent within it. */
export function namedSession({ headers }: IncomingMessage): Named | undefined {
  const name = SESSION_HEADERS.map(header => headers[header]).find(Boolean)
  const agent = AGENT_HEADERS.map(header => headers[header]).join()
  return name ? { name: String(name), agent, isSubagent: SUBAGENT_HEADERS.some(header => headers[header]) } : undefined
}

export interface Named {
  readonly name: string
  readonly agent: string
  readonly isSubagent: boolean
}

const short = (value: unknown, digits: number): string => digestOf(JSON.stringify(value)).slice(0, digits)

/** `lane` sets apart the requests that share a name and not a history. */
export function sessionId(owner: string, identity: unknown, lane: unknown): string {
  return `${owner}-${short(identity, 16)}-${short(lane, 8)}`
}

/** The session of that id, or else those that a client of the proxy called so. */
export function sessionsCalled(name: string, all: readonly string[]): string[] {
  const digest = short(name, 16)
  return all.includes(name) ? [name] : all.filter(id => id.startsWith('proxy-') && id.split('-')[2] === digest)
}

/** Headers that only one client sends. */
const CLIENTS = {
  'x-claude-code-session-id': 'claude-code',
  'x-deepseek-harness-session-id': 'dsh',
  'thread-id': 'codex',
}
const MOST_NAME_CHARS = 200

/** `folder` is known only where we started the client. */
export function originOf(request: IncomingMessage, folder: string | undefined): Origin {
  const client = Object.entries(CLIENTS).find(([header]) => request.headers[header])?.[1]
  const name = namedSession(request)?.name.slice(0, MOST_NAME_CHARS)
  const agent = AGENT_HEADERS.map(header => String(request.headers[header] ?? '').slice(0, MOST_NAME_CHARS)).find(
    id => id !== '' && id !== name,
  )
  const host = client ? `${client} through the proxy` : 'proxy'
  return { host, ...(folder && { folder }), ...(name && { name }), ...(agent && { agent }) }
}
