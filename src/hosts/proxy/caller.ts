import type { IncomingMessage } from 'node:http'
import { digestOf } from '../../core/text.js'

const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key']
const SESSION_HEADERS = [
  'x-density-session',
  'x-claude-code-session-id',
  'x-session-id',
  'session-id',
  'session_id',
  'conversation_id',
]
const AGENT_HEADERS = ['x-claude-code-agent-id', 'thread-id']

/** What the ids of all of one credential's sessions start with. A key gives the same whichever header carries it. */
export function ownerOf({ headers, url = '' }: IncomingMessage): string {
  const query = new URLSearchParams(url.split('?')[1])
  const given = [...KEY_HEADERS.map(name => headers[name]), query.get('key'), query.get('api_key')]
  const keys = new Set(given.flatMap(value => (value ? [String(value).replace(/^Bearer\s+/i, '')] : [])))
  return `proxy-${digestOf(JSON.stringify(['density-guard owner', ...[...keys].sort()])).slice(0, 24)}`
}

/** The client's own name for the conversation, if it sends one. */
export function namedSession({ headers }: IncomingMessage): string | undefined {
  const named = SESSION_HEADERS.map(name => headers[name]).find(Boolean)
  return named && JSON.stringify([named, ...AGENT_HEADERS.map(name => headers[name])])
}

export function sessionId(owner: string, identity: unknown): string {
  return `${owner}-${digestOf(JSON.stringify(identity)).slice(0, 16)}`
}
