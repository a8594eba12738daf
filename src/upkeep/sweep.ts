import { type HeldText, type Storage, unlessErased } from '../core/contract/storage.js'
import { type Collection, liveAmong, MIB, planCollection, type Quota } from './collect.js'
import { Inventory } from './inventory.js'

/** Between two looks at the sessions. The texts of a batch are held in memory. */
const BATCH = { items: 500, bytes: 32 * MIB }

/** Drops the texts that are beyond the quota. Logs stay, so a session keeps its figures and knows its markers. */
export async function sweep(storage: Storage, quota: Quota): Promise<void> {
  const [inventory, texts] = [new Inventory(storage), await storage.archive.list()]
  const isWithin =
    texts.reduce((sum, { bytes }) => sum + bytes, 0) <= quota.maxBytes &&
    texts.every(({ usedAt }) => quota.now - usedAt <= quota.maxAgeMs)
  if (isWithin) return
  await dropTexts(planCollection(await inventory.current(), texts, quota).texts, storage, inventory, quota)
}

/** Removes whole sessions too. Returns what went, which is less than was planned if a session woke meanwhile. */
export async function collect(
  storage: Storage,
  quota: Quota,
  beforeRemoving: (session: string) => void,
): Promise<Collection> {
  const inventory = new Inventory(storage)
  const plan = planCollection(await inventory.current(), await storage.archive.list(), quota)
  const sizes = new Map((await inventory.current()).map(({ id, bytes }) => [id, quota.countsLogs ? bytes : 0]))
  // Sessions first, so that a crash leaves texts that nothing cites, and no marker without its text.
  const sessions: string[] = []
  for (const batch of batchesOf(plan.sessions, () => 0)) {
    const live = new Set([...liveAmong(await inventory.current(), quota)].map(({ id }) => id))
    for (const id of batch) {
      if (live.has(id) || (await inventory.hasChanged(id))) continue
      beforeRemoving(id)
      await storage.store.remove(id)
      sessions.push(id)
    }
  }
  const texts = await dropTexts(plan.texts, storage, inventory, quota)
  const bytesFreed = [...sessions.map(id => sizes.get(id) ?? 0), ...texts.map(({ bytes }) => bytes)].reduce(
    (sum, bytes) => sum + bytes,
    0,
  )
  return { ...plan, sessions, texts, bytesFreed, bytesLeft: plan.bytesLeft + plan.bytesFreed - bytesFreed }
}

/** Nothing locks a session, so one may wake between a look and a drop. A second look finds it, and puts its texts back. */
async function dropTexts(
  texts: readonly HeldText[],
  { archive }: Storage,
  inventory: Inventory,
  quota: Quota,
): Promise<HeldText[]> {
  const citedByLive = async (): Promise<Set<string>> =>
    new Set([...liveAmong(await inventory.current(), quota)].flatMap(({ cites }) => [...cites]))
  const dropped: HeldText[] = []
  for (const batch of batchesOf(texts, ({ bytes }) => bytes)) {
    const [spared, copies] = [await citedByLive(), new Map<HeldText, string | undefined>()]
    try {
      for (const text of batch.filter(({ id }) => !spared.has(id))) {
        const held = await archive.get(text.id)
        if (await archive.drop(text)) copies.set(text, held.status === 'found' ? held.text : undefined)
      }
    } finally {
      const needed = await citedByLive()
      for (const [text, copy] of copies)
        if (copy !== undefined && needed.has(text.id)) await unlessErased(archive.put(copy, text.id))
        else dropped.push(text)
    }
  }
  return dropped
}

function* batchesOf<Item>(items: readonly Item[], bytesOf: (item: Item) => number): Generator<Item[]> {
  let [batch, bytes]: [Item[], number] = [[], 0]
  for (const item of items) {
    batch.push(item)
    bytes += bytesOf(item)
    if (batch.length < BATCH.items && bytes < BATCH.bytes) continue
    yield batch
    ;[batch, bytes] = [[], 0]
  }
  if (batch.length > 0) yield batch
}
