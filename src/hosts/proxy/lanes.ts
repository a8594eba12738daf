import type { Engine } from '../../core/contract/engine.js'
import type { Item } from '../../core/contract/item.js'
import type { Origin } from '../../core/contract/status.js'
import type { Wire } from '../../formats/wire.js'
import { textOf } from '../../formats/wire.js'
import { type Named, sessionId } from './caller.js'
import type { Asking, Caller } from './rewrite.js'

/** What sets apart the requests that share a name and not a history. */
interface Lane {
  readonly hasTools: boolean
  readonly canRecall: boolean
}

const LANES: readonly Lane[] = [
  { hasTools: true, canRecall: true },
  { hasTools: true, canRecall: false },
  { hasTools: false, canRecall: false },
]

export interface Client {
  readonly owner: string
  readonly named: Named | undefined
  readonly origin: Origin
}

/** Finds the session of a request to the proxy. */
export async function sessionInLane(
  engine: Engine,
  { owner, named, origin }: Client,
  { body, items, aside, serverHolds, ...stated }: Asking,
): ReturnType<Caller['sessionFor']> {
  const identity = named?.name ?? body.conversation ?? openingOf(body, items)
  // Another tool list is another cache anyway. This keeps lossy rewrites from a request that cannot recall, and a
  // client's own chores, such as finding a title, from passing for a compaction.
  const idOf = ({ hasTools, canRecall }: Lane): string =>
    sessionId(owner, identity, [named?.agent, hasTools, canRecall])
  // While the store is down nothing new is decided, and the session itself reports it.
  const lane = aside && !stated.hasTools ? await lastLane(engine, idOf).catch(() => LANES[0]) : stated
  const session = engine.session(idOf(lane ?? stated), {
    owner,
    origin,
    isSubagent: named?.isSubagent,
    can: {
      // Where the tools are not known, all that went out before goes out again, and nothing new needs recall.
      recall: lane?.canRecall ?? true,
      edit: serverHolds ? 'new' : 'all',
      // Without a name, the request after a compaction opens another session.
      compactions: named !== undefined && !serverHolds ? 'inferred' : 'unseen',
    },
  })
  return { session, hasRecall: lane !== undefined }
}

/** A count or a compaction need not repeat its conversation's tools, so it goes by those of the last request. */
async function lastLane({ records }: Engine, idOf: (lane: Lane) => string): Promise<Lane | undefined> {
  const used = await Promise.all(
    LANES.map(async lane => {
      const { events } = await records.read(idOf(lane), 0)
      return { lane, last: events.findLast(({ type }) => type === 'request-sent') }
    }),
  )
  // A client's chores offer no tools, and may come later than its conversation's last step.
  const rank = ({ lane, last }: (typeof used)[number]): number => (lane.hasTools ? (last?.at ?? 0) : 0)
  return used.filter(({ last }) => last).sort((a, b) => rank(b) - rank(a))[0]?.lane
}

/** All up to the user's first message. Clients move cache markers about, so only the text counts. */
function openingOf({ system, instructions }: Wire, items: readonly Item[]): string[] {
  const first = items.findIndex(({ role }) => role !== 'system')
  return [
    textOf(system ?? instructions),
    ...items.slice(0, first + 1).map(({ text, calls }) => text + (calls?.[0]?.id ?? '')),
  ]
}
