import type { AnchorList } from '../contract/anchor-list.js'
import { matching } from '../contract/anchor-list.js'
import type { Archive } from '../contract/services.js'
import type { Outcome } from '../state/host-event.js'
import type { Pipeline } from '../state/pipeline.js'
import type { SessionState } from '../state/session-state.js'

/** An anchor list in the event store, under the id `owner`, so that every process of a fleet has the same. */
export function storedList(pipeline: Pipeline, owner: string): AnchorList {
  const entriesOf = async ({ anchorList }: SessionState, archive: Archive): Promise<string[]> => {
    const held = anchorList === undefined ? undefined : await archive.get(anchorList)
    return held?.status === 'found' ? JSON.parse(held.text) : []
  }
  const edit = <Reply>(change: (entries: string[]) => [entries: string[], reply: Reply]): Promise<Reply> =>
    pipeline.submit(owner, {
      async decide(state, { archive }): Promise<Outcome<Reply>> {
        const before = await entriesOf(state, archive)
        const [after, reply] = change(before)
        if (after.length === before.length) return { events: [], reply }
        return { events: [{ type: 'anchors-listed', text: await archive.put(JSON.stringify(after)) }], reply }
      },
      fallBack: () => Promise.reject(new Error('the anchor list cannot be reached just now')),
    })
  return {
    read: () => edit(entries => [entries, entries]),
    add: anchor => edit(entries => (entries.includes(anchor) ? [entries, false] : [[...entries, anchor], true])),
    remove: text =>
      edit(entries => {
        const going = matching(entries, text)
        return [entries.filter(entry => !going.includes(entry)), going]
      }),
  }
}
