import { RECALL_TOOL } from '../../core/base/marker.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import { ourTools } from '../../core/contract/tools.js'
import type { Engine } from '../../core/engine.js'
import { compactionMade } from '../../core/premises/guard.js'
import { summaryDigest } from '../../core/premises/passages.js'
import { lookUp } from '../../core/state/record.js'
import { localeAsked } from '../../core/state/session-locale.js'
import { compactionBetween, summaryIn, wasTrimmed } from '../../formats/gptme/compaction.js'
import { gptmeFormat, gptmeReader } from '../../formats/gptme/messages.js'
import { toolInstructions } from '../../formats/gptme/text-tools.js'
import { flattened, formatNamed, outgoing, routeOf, submitRequest } from '../../formats/messages/prepare.js'
import { fieldsOf, type MessageFormat, objectsIn, stringOf, type Wire } from '../../formats/messages/wire.js'
import { manualAnchors } from '../../stores/anchor-lists.js'
import type { Ask } from './channel.js'
import type { History } from './history.js'

export interface Turn {
  readonly engine: Engine
  readonly session: string
  readonly history: History
  readonly rawCommands: readonly string[]
  readonly ask: Ask
}

const wordsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(stringOf) : [])

/** The `prepare` request: takes the new messages, and replies with what goes out differently from last time. */
export async function prepare(request: Wire, turn: Turn): Promise<Wire> {
  const { engine, session, history, rawCommands } = turn
  const [name, offered] = [stringOf(request.format), wordsIn(request.tools)]
  const canRecall = offered.includes(RECALL_TOOL)
  const route = routeOf({ ...(fieldsOf(request.route) as Route), format: name })
  const newFormat = (): MessageFormat =>
    name === 'gptme' ? gptmeFormat({ blockTypes: wordsIn(request.blockTypes), rawCommands }) : formatNamed(name)

  const before = history.itemsByMessage
  const grew = history.update(request.keep, request.messages, newFormat, name)
  const { messages, itemsByMessage } = history
  const [format, items] = [history.format as MessageFormat, flattened(itemsByMessage)]
  if (name === 'gptme' && !grew) await guardCompaction(before.flat(), items, canRecall, turn)

  const prepared = await submitRequest(engine, session, {
    items,
    route,
    canRecall,
    prefixBound: format.binding?.(messages, route.model),
    manual: () => manualAnchors(engine, session),
  })
  history.lastRequest = prepared
  const sent = outgoing(format, messages, itemsByMessage, prepared.slots)
  const { toolSyntax } = request
  const start = messages.findIndex(({ role }) => role !== 'system')
  if ((toolSyntax === 'markdown' || toolSyntax === 'xml') && offered.length > 0 && start !== -1) {
    const locale = await engine.pipeline.submit(session, localeAsked(engine.runtime.policy))
    const tools = ourTools(locale).filter(tool => offered.includes(tool.name))
    sent.splice(start, 0, { message: { role: 'system', content: toolInstructions(tools, toolSyntax, locale) } })
  }
  return { ...history.changes(sent), tokens: prepared.sent.tokens.sent }
}

async function guardCompaction(
  before: readonly Item[],
  now: readonly Item[],
  canRecall: boolean,
  { engine, session, ask }: Turn,
): Promise<void> {
  const { pipeline, runtime } = engine
  const summary = summaryIn(now)
  const isNew =
    summary !== undefined &&
    !(await pipeline.submit(
      session,
      lookUp(({ summaries }) => summaries.has(summaryDigest(summary.text))),
    ))
  if (!isNew && !(before.length > 0 && wasTrimmed(before, now))) return
  // After a restart of either side, only gptme's own log still has what the summary replaced.
  const knowsEarlier = before.length > 0 && summaryIn(before)?.text !== summary?.text
  const earlier = isNew && !knowsEarlier ? objectsIn(await ask('earlier').catch(() => [])).map(gptmeReader()) : before
  const compaction = compactionBetween(earlier, now, isNew ? summary : undefined)
  await pipeline.submit(
    session,
    compactionMade({ ...compaction, manual: manualAnchors(engine, session), canRecall }, runtime),
  )
}
