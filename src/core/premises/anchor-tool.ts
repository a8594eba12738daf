import { InputError, wordsOf } from '../base/errors.js'
import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { isBinary } from '../base/text.js'
import type { AnchorList, ListScope } from '../contract/anchor-list.js'
import { anchorOn, matching } from '../contract/anchor-list.js'
import type { CommandAnswer } from '../contract/host-session.js'
import type { AnchorAnswer } from '../contract/tools.js'
import type { HostEvent } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { carriedAsked, isCarriedAction } from './carried-command.js'

/** Carries out `{action, content}`. It never rejects: `ok` says how it went. */
export async function editList(args: unknown, open: () => AnchorList, locale: Locale): Promise<AnchorAnswer> {
  const { action, content } = (args ?? {}) as Record<string, unknown>
  try {
    const list = open()
    const readings = ((await list.readings?.()) ?? []).filter(({ isGuess }) => isGuess || action === 'list')
    const { ok, message: outcome } = await act(action, typeof content === 'string' ? content : '', list, locale)
    const message = [outcome, ...readings.map(({ text }) => text[locale])].join('\n')
    return { ok, message, ...(list.path && { path: list.path }), entries: await list.read() }
  } catch (error) {
    return { ok: false, message: wordsOf(error)[locale] }
  }
}

async function act(action: unknown, content: string, list: AnchorList, locale: Locale): Promise<AnchorAnswer> {
  if (action === 'list') {
    const { length } = await list.read()
    const path =
      (await list.paths?.())?.join(say(locale, ' and ', ' 和 ')) || (list.path ?? say(locale, 'the list', '清单'))
    return { ok: true, message: say(locale, `${length} anchor(s) in ${path}`, `${path} 中有 ${length} 条锚点`) }
  }
  if (action !== 'add' && action !== 'remove')
    throw new InputError(say(locale, 'The action must be list, add or remove.', '操作应为 list、add 或 remove。'))
  const anchor = isBinary(content) ? undefined : anchorOn(`- ${content.replace(/\s+/g, ' ')}`)
  if (anchor === undefined)
    throw new InputError(say(locale, `"${action}" needs the anchor's text.`, `"${action}" 需要锚点内容。`))
  if (action === 'add') {
    const added = await list.add(anchor)
    return {
      ok: true,
      message: (added ? say(locale, 'Added: ', '已添加：') : say(locale, 'Already there: ', '已存在：')) + anchor,
    }
  }
  const removed = await list.remove(anchor)
  if (removed.length === 0)
    return { ok: false, message: say(locale, 'No anchor contains: ', '没有锚点包含：') + anchor }
  return { ok: true, message: say(locale, 'Removed: ', '已删除：') + removed.join(' | ') }
}

/** Both lists as one, since both apply. New anchors go to that of `scope`. */
export function bothLists(runtime: Runtime, scope: ListScope): AnchorList {
  const own = runtime.anchorList(scope)
  const lists = (): AnchorList[] => {
    const other = runtime.anchorList(scope === 'default' ? 'workspace' : 'default')
    return other.path === own.path ? [own] : scope === 'workspace' ? [own, other] : [other, own]
  }
  const read = async (): Promise<string[]> => [...new Set((await Promise.all(lists().map(list => list.read()))).flat())]
  return {
    ...own,
    read,
    readings: async () => (await Promise.all(lists().map(list => list.readings?.() ?? []))).flat(),
    async paths(): Promise<string[]> {
      const filled = await Promise.all(lists().map(async list => ((await list.read()).length > 0 && list.path) || []))
      return filled.flat()
    },
    async remove(text): Promise<string[]> {
      const going = matching(await read(), text)
      for (const list of lists())
        for (const anchor of (await list.read()).filter(entry => going.includes(entry))) await list.remove(anchor)
      return going
    },
  }
}

/** The lists that a command means: with `--workspace` that one alone, and otherwise both. */
export function listsMeant(runtime: Runtime, isWorkspace: boolean): AnchorList {
  return isWorkspace ? runtime.anchorList('workspace') : bothLists(runtime, 'default')
}

/** `/anchor [--workspace] [list | add TEXT | remove TEXT | carried [all] | drop LINE | pin LINE]`, as a person types it. */
export async function anchorCommand(
  line: string,
  runtime: Runtime,
  locale: Locale,
  submit: (event: HostEvent<CommandAnswer>) => Promise<CommandAnswer>,
): Promise<CommandAnswer> {
  const flag = /^(\s*(?:\w+\s+)?)(?:--workspace|-w)(?=\s|$)|\s(?:--workspace|-w)\s*$/
  const [, action = '', content = ''] = /^\s*(\S*)\s*([\s\S]*)$/.exec(line.replace(flag, '$1')) ?? []
  if (isCarriedAction(action)) return submit(carriedAsked(action, content.trim(), locale))
  if (!/^(?:list|add|remove|)$/.test(action)) {
    const actions = 'list, add, remove, carried, drop, pin'
    return { ok: false, text: say(locale, `The action must be one of ${actions}.`, `操作应为以下之一：${actions}。`) }
  }
  const answer = await answerAsText(
    { action: action || 'list', content },
    () => listsMeant(runtime, flag.test(line)),
    locale,
  )
  if (line.trim() !== '' || !answer.ok) return answer
  return { ok: true, text: `${answer.text}\n${(await submit(carriedAsked('carried', '', locale))).text}` }
}

export async function answerAsText(
  args: { action: string; content: string | undefined },
  open: () => AnchorList,
  locale: Locale,
): Promise<CommandAnswer> {
  const { ok, message, entries = [] } = await editList(args, open, locale)
  return { ok, text: [message, ...(args.action === 'list' ? entries.map(entry => `- ${entry}`) : [])].join('\n') }
}
