import { type Locale, say } from '../base/locale.js'
import { shorten } from '../base/text.js'
import { loadScripts } from '../content/words/terms.js'
import type { CommandAnswer } from '../contract/host-session.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import { type Book, bookOf, type Line } from './book.js'
import { linksAmong } from './corrections.js'

export type CarriedAction = 'carried' | 'drop' | 'pin'

export const isCarriedAction = (action: string): action is CarriedAction => /^(?:carried|drop|pin)$/.test(action)

const LISTED_CHARS = 300

/** The host event with which the user looks at what a session carries, or drops or pins a line of it. */
export function carriedAsked(action: CarriedAction, target: string, locale: Locale): HostEvent<CommandAnswer> {
  return {
    async decide(state, { archive }): Promise<Outcome<CommandAnswer>> {
      const book = await bookOf(state.carried, archive)
      const answer = (ok: boolean, text: string): Outcome<CommandAnswer> => ({ events: [], reply: { ok, text } })
      if (action === 'carried') return answer(true, listing(book, target === 'all', locale))
      const [line, ...others] = linesNamed(book, target)
      if (!line)
        return answer(
          false,
          say(
            locale,
            `No carried line has the number or the words "${target}".`,
            `没有编号或内容为 "${target}" 的句子。`,
          ),
        )
      if (others.length > 0)
        return answer(
          false,
          [say(locale, 'Name one by its number:', '请用编号指定一句：'), ...[line, ...others].map(rowOf)].join('\n'),
        )
      await loadScripts()
      const [changed, lines] = action === 'drop' ? without(book, line) : pinning(book, line)
      const done =
        action === 'drop'
          ? say(locale, 'Dropped, with any line that it may have changed:', '已去掉（连同可能被它改过的句子）：')
          : say(locale, 'Pinned: it is carried before all but the anchors.', '已固定，除锚点外最先携带：')
      // Pinning a line that is in the notice changes no byte of it.
      const isStale =
        action === 'drop' ? book.carried.length > changed.carried.length : changed.carried !== book.carried
      return {
        events: [
          { type: 'words-carried', words: await archive.put(JSON.stringify(changed)), ...(isStale && { isStale }) },
        ],
        reply: { ok: true, text: [done, ...lines.map(rowOf)].join('\n') },
      }
    },
    fallBack: () => ({
      events: [],
      reply: { ok: false, text: say(locale, 'the carried words cannot be reached just now', '暂时读不到携带的句子') },
    }),
  }
}

function linesNamed({ lines }: Book, target: string): Line[] {
  if (/^#?\d+$/.test(target)) return lines.filter(({ id }) => id === Number(target.replace('#', '')))
  const exact = lines.filter(({ text }) => text === target)
  return exact.length > 0 || target === '' ? exact : lines.filter(({ text }) => text.includes(target))
}

function rowOf({ id, text, source, pinned }: Line): string {
  return `${id}. ${pinned ? '📌 ' : ''}${source === undefined ? '' : `${source}: `}${JSON.stringify(shorten(text, LISTED_CHARS))}`
}

function listing(book: Book, all: boolean, locale: Locale): string {
  if (book.lines.length === 0)
    return say(
      locale,
      'Nothing is carried: no compaction has hidden your words.',
      '还没有压缩藏起你的话，所以没有携带任何内容。',
    )
  const carried = new Set(book.carried)
  const [shown, rest] = [true, false].map(wanted => book.lines.filter(({ id }) => carried.has(id) === wanted)) as [
    Line[],
    Line[],
  ]
  const by = book.isJudged ? say(locale, 'the model', '模型') : say(locale, 'the rules', '规则')
  return [
    say(
      locale,
      `${shown.length} line(s) are carried, chosen by ${by}:`,
      `正在携带 ${shown.length} 句（由${by}选出）：`,
    ),
    ...shown.map(rowOf),
    ...book.files.map(file => say(locale, 'To be read again: ', '提示重读：') + JSON.stringify(file)),
    rest.length > 0 &&
      say(locale, `${rest.length} more are in sight or did not fit`, `另有 ${rest.length} 句仍在上下文中或没能放下`) +
        (all ? ':' : say(locale, '; "carried all" lists them.', '，"carried all" 可列出。')),
    ...(all ? rest.map(rowOf) : []),
  ]
    .filter(Boolean)
    .join('\n')
}

/** A line goes with those that may not be carried without it. */
function without(book: Book, line: Line): [Book, Line[]] {
  const gone = new Set([line.id])
  const links = linksAmong(book.lines)
  for (const id of gone) for (const [other, needs] of links.needs) if (other < id && needs.includes(id)) gone.add(other)
  const stays = (id: number): boolean => !gone.has(id)
  const lines = book.lines.filter(({ id }) => stays(id))
  return [
    { ...book, lines, carried: book.carried.filter(stays), leftOut: book.leftOut.filter(stays) },
    book.lines.filter(({ id }) => gone.has(id)),
  ]
}

function pinning(book: Book, line: Line): [Book, Line[]] {
  const pinned = { ...line, pinned: true }
  const lines = book.lines.map(other => (other === line ? pinned : other))
  if (book.carried.includes(line.id)) return [{ ...book, lines }, [pinned]]
  const { needs } = linksAmong(book.lines)
  const added = new Set([line.id])
  for (const id of added) for (const other of needs.get(id) ?? []) added.add(other)
  return [
    {
      ...book,
      lines,
      carried: [...new Set([...added, ...book.carried])],
      leftOut: book.leftOut.filter(id => !added.has(id)),
    },
    [pinned],
  ]
}
