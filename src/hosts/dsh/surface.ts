import { type Locale, say } from '../../core/base/locale.js'
import { readMarkerId } from '../../core/base/marker.js'
import type { Change, HostSession } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { readDshMessage } from '../../formats/dsh/items.js'
import type { Wire } from '../../formats/wire.js'
import type { DshContext, DshEvent, DshSession } from './host.js'
import { eventAt, isOurNotice, notice, replaceOp, withResultText } from './versions.js'

const NATIVE_PRUNE = '[... tool result middle pruned ...]'
const RETIRED = '[An earlier notice was replaced. / 此前的提示已被替换。]'

/** An item as it first was, and the node of DSH's surface that now stands for it. */
export interface SurfaceItem {
  readonly item: Item
  readonly node: number
  /** The node's own text. */
  readonly shown: string
}

function read(session: DshSession, seq: number): { event: DshEvent; message: Wire } | undefined {
  const event = eventAt(session, seq)
  const message = event && session.deriveEventMessage(event)
  return event && message ? { event, message } : undefined
}

export function shownMessages(session: DshSession, nodes: readonly number[]): Wire[] {
  return nodes.flatMap(seq => read(session, seq) ?? []).map(({ message }) => message)
}

export function shownItems(session: DshSession, nodes: readonly number[]): Item[] {
  return shownMessages(session, nodes).map(readDshMessage)
}

/**
 * DSH keeps our edits in its log, while the pipeline decides on originals. This undoes the edits, on paper. What
 * another plugin replaced is pinned as it now stands, unless `throughAll` asks for the original of that too.
 */
export async function originalItems(
  session: DshSession,
  nodes: readonly number[],
  ours: Pick<HostSession, 'originalOf'>,
  throughAll = false,
): Promise<SurfaceItem[]> {
  const expand = async (seq: number): Promise<Item[]> => {
    const found = read(session, seq)
    if (!found) return []
    const item = readDshMessage(found.message)
    const sources = typeof found.event.surfaceOp === 'object' ? (found.event.sourceEventSeqs ?? []) : []
    if (item.role !== 'tool') {
      if (!isOurNotice(found.message)) return [item]
      return sources.length > 0 && item.text !== RETIRED
        ? (await Promise.all(sources.map(expand))).flat()
        : [{ ...item, isOurs: true }]
    }
    if (sources[0] === undefined) return [{ ...item, text: await ours.originalOf(item.text, item.callId ?? '') }]
    const [original] = await expand(sources[0])
    const isOurs =
      !item.text.includes(NATIVE_PRUNE) && (readMarkerId(item.text) !== undefined || item.text === original?.text)
    return [original && (isOurs || throughAll) ? original : { ...item, pinned: true }]
  }
  const items: SurfaceItem[] = []
  for (const node of nodes) {
    const shown = shownItems(session, [node])[0]?.text ?? ''
    for (const item of await expand(node)) items.push({ item, node, shown })
  }
  return items
}

/** Edits the surface until it shows the items with `changes`. */
export function reconcile(
  ctx: DshContext,
  session: DshSession,
  items: readonly SurfaceItem[],
  changes: readonly Change[],
  locale: Locale,
): void {
  const changeAt = new Map(changes.map(change => [change.index, change]))
  for (let index = 0; index < items.length; ) {
    const { item, node, shown } = items[index] as SurfaceItem
    const { text = item.text, removed } = changeAt.get(index) ?? {}
    if (!removed) {
      if (item.role === 'tool' && text !== shown && eventAt(session, node)?.type === 'tool/result')
        replaceResult(ctx, session, node, text)
      index++
      continue
    }
    let end = index
    while (end < items.length && changeAt.get(end)?.removed) end++
    const nodes = [...new Set(items.slice(index, end).map(entry => entry.node))]
    // A span cannot just go: some message has to take its place.
    const inPlace =
      items
        .slice(index, end)
        .flatMap((_, offset) => changeAt.get(index + offset)?.before ?? [])
        .join('\n') || say(locale, '[Earlier tool calls were removed.]', '[更早的工具调用已移除。]')
    const isWholeNodes = items[index - 1]?.node !== node && items[end]?.node !== nodes.at(-1)
    if (isWholeNodes && (nodes.length > 1 || shown !== inPlace))
      replace(ctx, session, spanOf(session, nodes), 'user/message', notice(session, inPlace))
    index = end
  }
}

/** Adds the nodes in between that give no message, such as an empty reply: DSH wants every node of a span named. */
function spanOf(session: DshSession, nodes: readonly number[]): number[] {
  const all = [...session.surface.nodes]
  return all.slice(all.indexOf(nodes[0] as number), all.indexOf(nodes.at(-1) as number) + 1)
}

/** A compaction may keep an old notice among the newest messages. A node cannot just go, so a short line takes its place. */
export function retireNotices(ctx: DshContext, session: DshSession, isReplaced: (text: string) => boolean): void {
  for (const node of [...session.surface.nodes]) {
    const message = eventAt(session, node)?.type === 'user/message' ? read(session, node)?.message : undefined
    if (message && isOurNotice(message) && isReplaced(readDshMessage(message).text))
      replace(ctx, session, [node], 'user/message', notice(session, RETIRED))
  }
}

function replaceResult(ctx: DshContext, session: DshSession, node: number, text: string): void {
  // The message as DSH derives it, since later events may have taken images out of the one that was logged.
  const { event, message } = read(session, node) as { event: DshEvent; message: Wire }
  replace(ctx, session, [node], 'tool/result', { ...event.data, message: withResultText(message, text) })
}

/** The two appends must follow each other at once: the first tells DSH's gauge what the second takes away. */
function replace(ctx: DshContext, session: DshSession, nodes: readonly number[], type: string, data: Wire): void {
  const range = { start: nodes[0], end: nodes.at(-1) }
  const tokens = shownMessages(session, nodes).reduce(
    (sum, message) => sum + ctx.tokenMeter.estimateMessage(message),
    0,
  )
  session.append('compaction/prune', { shadowedRange: range, shadowedSeqs: [...nodes], shadowedTokenCount: tokens })
  session.append(type, data, { surfaceOp: replaceOp(session, range.start, range.end), sourceEventSeqs: [...nodes] })
}
