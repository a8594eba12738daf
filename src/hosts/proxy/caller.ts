import type { IncomingMessage } from 'node:http'
import { digestOf } from '../../core/base/text.js'
import type { Origin } from '../../core/contract/status.js'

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
