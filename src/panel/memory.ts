import { messageOf } from '../core/base/errors.js'
import { loadScripts } from '../core/content/words/terms.js'
import type { Records } from '../core/contract/engine.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { type Book, bookOf, readBook } from '../core/premises/book.js'
import { linksAmong } from '../core/premises/corrections.js'
import { evolveCarried, nothingCarried } from '../core/state/carried.js'
import type { AnchorListView, Memory, RememberedLine } from './model.js'

export async function carriedWords(events: readonly SessionEvent[], records: Records): Promise<Omit<Memory, 'lists'>> {
  const archive = { get: records.text }
  const carried = nothingCarried()
  const editions: (RememberedLine['before'] & Pick<Book, 'nextId'>)[] = []
  let step = 1
  for (const event of events) {
    evolveCarried(carried, event)
    if (event.type === 'request-sent') step++
    if (event.type === 'words-carried')
      editions.push({ step, at: event.at, nextId: (await readBook(archive, event.words))?.nextId ?? 0 })
  }
  const book = await bookOf(carried, archive)
  if (book.lines.length > 0) await loadScripts()
  const links = linksAmong(book.lines)
  const [ids, shown, leftOut] = [new Set(book.lines.map(({ id }) => id)), new Set(book.carried), new Set(book.leftOut)]
  const lines = book.lines.map(({ id, text, voice, source, question, pinned }): RememberedLine => {
    const later = (linked: readonly number[] = []): number[] =>
      [...new Set(linked)].filter(other => other > id && ids.has(other))
    const replacedBy = later(links.replacedBy.get(id))
    const { step = 0, at = 0 } = editions.find(({ nextId }) => nextId > id) ?? {}
    return {
      ...{ id, text, voice, ...(source && { source }), ...(question && { question }), ...(pinned && { pinned }) },
      state: shown.has(id) ? 'carried' : leftOut.has(id) ? 'left-out' : 'held',
      before: { step, at },
      replacedBy,
      seeAlso: later(links.needs.get(id)).filter(other => !replacedBy.includes(other)),
    }
  })
  return { lines, beyond: book.beyond, hasGap: book.hasGap }
}

/** The lists that apply to a session. One that cannot be read says why, and the others still come. */
export async function anchorLists(
  session: string,
  folder: string | undefined,
  records: Records,
): Promise<AnchorListView[]> {
  const view = async (
    scope: AnchorListView['scope'],
    open: () => ReturnType<Records['anchorList']>,
  ): Promise<AnchorListView> => {
    try {
      const list = open()
      const guess = (await list.readings?.())?.find(({ isGuess }) => isGuess)
      return { scope, path: list.path ?? null, entries: await list.read(), ...(guess && { problem: guess.text.en }) }
    } catch (error) {
      return { scope, path: null, entries: [], problem: messageOf(error) }
    }
  }
  // The ids of a credential's sessions start with that of its own log.
  const owner = /^proxy-[0-9a-f]{24}/.exec(session)?.[0]
  const lists = await Promise.all([
    view('default', () => records.anchorList('default')),
    view(folder ? 'workspace' : 'own-workspace', () => records.anchorList('workspace', folder)),
    ...(owner ? [view('credential', () => ({ read: () => storedAnchors(owner, records) }))] : []),
  ])
  // With `anchorsFile`, both scopes are one file.
  return lists.filter(({ path }, nth) => path === null || path !== lists[nth - 1]?.path)
}

async function storedAnchors(owner: string, records: Records): Promise<string[]> {
  const listed = (await records.read(owner, 0)).events.findLast(event => event.type === 'anchors-listed')
  const held = listed && (await records.text(listed.text))
  return held?.status === 'found' ? JSON.parse(held.text) : []
}
