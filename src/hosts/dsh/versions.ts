import { randomUUID } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import type { Words } from '../../core/base/locale.js'
import { withText } from '../../formats/patch.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn } from '../../formats/wire.js'
import type { DshAgent, DshContext, DshEvent, DshSession } from './host.js'

// All that differs between versions of DSH.

export const PLUGIN_NAME = 'density-guard'
/** The versions that the tests run, with the format of their session logs. */
export const TESTED: ReadonlyMap<string, number> = new Map([
  ['0.1.0-rc.8', 0],
  ['0.1.5-rc.1', 3],
  ['0.2.1-rc.2', 4],
])
export const USE_TESTED: Words = {
  en: `Update density-guard, or use one of DSH ${[...TESTED.keys()].join(', ')}.`,
  zh: `请更新 density-guard，或改用这些版本的 DSH：${[...TESTED.keys()].join('、')}。`,
}
const SUMMARY_CHARS = 120

/** A wrong edit can make a session impossible to reopen, so there is none on a format that was never run. */
export function canEditSurface(session: DshSession): boolean {
  return [...TESTED.values()].includes(session.header.version)
}

/** DSH refuses any other keys. */
export function replaceOp(session: DshSession, start: number | undefined, end: number | undefined): Wire {
  return session.header.version >= 3 ? { op: 'replace', startSeq: start, endSeq: end } : { op: 'replace', start, end }
}

/** A result's message with another text. Format 4 would accept the nested form, and go on sending the old text. */
export function withResultText(message: Wire, text: string): Wire {
  if (message.role === 'tool') return { ...message, content: withText(message.content, text) }
  const [block = {}, ...others] = objectsIn(message.content)
  return { ...message, content: [{ ...block, content: withText(block.content, text) }, ...others] }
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
  route: { provider: string; model: string; defaultMaxTokens?: number | undefined },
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
  const output = agent.session.requestHeader?.()?.config?.maxTokens ?? route.defaultMaxTokens ?? 0
  const reserved = headroomTokens === undefined ? 0 : headroomTokens + output
  const trigger = Math.floor(Math.min(window * thresholdRatio, window - reserved))
  // Where the reserve takes the whole window, DSH compacts only once the provider refuses a request.
  return trigger > 0 ? trigger : undefined
}

/** The settings in force for another plugin. 0.2.1 has no `get`, and only lists them all. */
export function settingsOfRow(ctx: DshContext, row: string): Wire {
  const settings = ctx.get('settings') as { get?(row: string): unknown; describe?(): unknown } | undefined
  return fieldsOf(
    settings?.get ? settings.get(row) : objectsIn(settings?.describe?.()).find(({ ns }) => ns === row)?.value,
  )
}

/** Later versions have a login, and say themselves whether a request may pass. */
export function hostRejection(ctx: DshContext, request: IncomingMessage): { status: number | undefined } | undefined {
  const connection = ctx.get('connection') as
    | { requestRejection?(request: IncomingMessage): number | undefined }
    | undefined
  return connection?.requestRejection ? { status: connection.requestRejection(request) } : undefined
}
