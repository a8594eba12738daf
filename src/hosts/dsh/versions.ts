import { randomUUID } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn } from '../../formats/wire.js'
import type { DshAgent, DshContext, DshEvent, DshSession } from './host.js'

// All that differs between versions of DSH. Only log format 0, of 0.1.0-rc.8, has been run; the rest is from reports.

export const PLUGIN_NAME = 'density-guard'
const TESTED_FORMAT = 0
const SUMMARY_CHARS = 120

/** A wrong edit can make a session impossible to reopen, so there is none on a format that was never run. */
export function canEditSurface(session: DshSession): boolean {
  return session.header.version === TESTED_FORMAT
}

export function eventAt(session: DshSession, seq: number): DshEvent | undefined {
  return session.eventAt ? session.eventAt(seq) : session.events?.[seq]
}

/** A message in the plugin's name. DSH accepts one without an id or a source, and can then never resume the session. */
export function notice(session: DshSession, text: string): Wire {
  const origin =
    session.header.version >= 4 ? { kind: `plugin:${PLUGIN_NAME}` } : { kind: 'plugin', plugin: PLUGIN_NAME }
  const summary = (text.split('\n')[0] ?? '').slice(0, SUMMARY_CHARS).toWellFormed()
  return {
    id: randomUUID(),
    role: 'user',
    content: [{ type: 'text', text }],
    source: { ...origin, form: 'notice', summary },
  }
}

export function isOurNotice(message: Wire): boolean {
  const { kind, plugin } = fieldsOf(message.source)
  return plugin === PLUGIN_NAME || kind === `plugin:${PLUGIN_NAME}`
}

/** The request size at which DSH compacts by itself. Nothing if it does not. */
export function nativeTrigger(
  ctx: DshContext,
  agent: DshAgent,
  route: { provider: string; model: string },
  window: number,
): number | undefined {
  // On the web the service is hidden inside the agent's preset.
  const presets = ctx.get('agentPresets') as { serviceFor?(agent: DshAgent, name: string): unknown } | undefined
  const service = presets?.serviceFor?.(agent, 'compaction') ?? ctx.get('compaction')
  const config = fieldsOf((service as { config?: unknown } | undefined)?.config)
  if (!service || config.auto === false) return undefined
  const own = objectsIn(config.modelPolicies).find(
    ({ provider, model }) => provider === route.provider && model === route.model,
  )
  const { thresholdRatio = 0.8, headroomTokens } = { ...config, ...own } as {
    thresholdRatio?: number
    headroomTokens?: number
  }
  const reserved =
    headroomTokens === undefined ? 0 : headroomTokens + (agent.session.requestHeader?.()?.config?.maxTokens ?? 0)
  return Math.max(1, Math.floor(Math.min(window * thresholdRatio, window - reserved)))
}

/** Later versions have a login, and say themselves whether a request may pass. */
export function hostRejection(ctx: DshContext, request: IncomingMessage): { status: number | undefined } | undefined {
  const connection = ctx.get('connection') as
    | { requestRejection?(request: IncomingMessage): number | undefined }
    | undefined
  return connection?.requestRejection ? { status: connection.requestRejection(request) } : undefined
}
