import { RECALL_TOOL } from '../../core/base/marker.js'
import { servedAt } from '../../core/base/model-names.js'
import type { Abilities, HostSession } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import { ourTools } from '../../core/contract/tools.js'
import { compactionBetween, summaryIn, wasCut, wasTrimmed } from '../../formats/gptme/compaction.js'
import { gptmeFormat, gptmeReader } from '../../formats/gptme/messages.js'
import { toolInstructions } from '../../formats/gptme/text-tools.js'
import { statedTtl } from '../../formats/messages/cache-ttl.js'
import type { MessageFormat } from '../../formats/messages/format.js'
import { bindingOf, flattened, formatNamed, outgoing, routeOf } from '../../formats/messages/prepare.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn, stringOf } from '../../formats/wire.js'
import type { Ask } from './channel.js'
import type { History } from './history.js'

export interface Turn {
  /** Opens the request's session. */
  open(can?: Partial<Abilities>): HostSession
  readonly history: History
  readonly rawCommands: readonly string[]
  readonly ask: Ask
}

const wordsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(stringOf) : [])

/** The `prepare` request: takes the new messages, and replies with what goes out differently from last time. */
export async function prepare(request: Wire, turn: Turn): Promise<Wire> {
  const { history, rawCommands, ask } = turn
  const [name, offered] = [stringOf(request.format), wordsIn(request.tools)]
  const session = turn.open({ recall: offered.includes(RECALL_TOOL) })
  const route = routeOf({ ...servedAt(stringOf(request.baseUrl)), ...(fieldsOf(request.route) as Route), format: name })
  const newFormat = (): MessageFormat =>
    name === 'gptme' ? gptmeFormat({ blockTypes: wordsIn(request.blockTypes), rawCommands }) : formatNamed(name)

  const before = history.itemsByMessage
  const grew = history.update(request.keep, request.messages, newFormat, name)
  const { messages, itemsByMessage } = history
  const [format, items] = [history.format as MessageFormat, flattened(itemsByMessage)]
  if (name === 'gptme' && !grew) await reportCompaction(before.flat(), items, session, ask)

  const { changes, locale, account } = await session.request(
    items,
    { ...statedTtl(messages), ...route },
    {
      prefixBound: bindingOf(format, messages, route),
    },
  )
  const sent = outgoing(format, messages, itemsByMessage, changes)
  const { toolSyntax } = request
  const start = messages.findIndex(({ role }) => role !== 'system')
  if ((toolSyntax === 'markdown' || toolSyntax === 'xml') && offered.length > 0 && start !== -1) {
    const tools = ourTools(locale).filter(tool => offered.includes(tool.name))
    sent.splice(start, 0, { value: { role: 'system', content: toolInstructions(tools, toolSyntax, locale) } })
  }
  return { ...history.changes(sent), tokens: account?.sent.tokens.sent ?? 0 }
}

async function reportCompaction(
  before: readonly Item[],
  now: readonly Item[],
  session: HostSession,
  ask: Ask,
): Promise<void> {
  const summary = summaryIn(now)
  const isNew = summary !== undefined && !(await session.knowsSummary(summary.text))
  if (!isNew && !(before.length > 0 && (wasTrimmed(before, now) || wasCut(before, now)))) return
  // After a restart of either side, only gptme's own log still has what the summary replaced.
  const knowsEarlier = before.length > 0 && summaryIn(before)?.text !== summary?.text
  const earlier = isNew && !knowsEarlier ? objectsIn(await ask('earlier').catch(() => [])).map(gptmeReader()) : before
  await session.compacted(compactionBetween(earlier, now, isNew ? summary : undefined))
}
