import { InputError, messageOf } from '../base/errors.js'
import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { isBinary } from '../base/text.js'
import type { AnchorList } from '../contract/anchor-list.js'
import { anchorOn } from '../contract/anchor-list.js'
import type { CommandAnswer } from '../contract/host-session.js'
import type { AnchorAnswer } from '../contract/tools.js'
import type { Runtime } from '../state/runtime.js'

/** Carries out `{action, content}`. It never rejects: `ok` says how it went. */
export async function editList(args: unknown, open: () => AnchorList, locale: Locale): Promise<AnchorAnswer> {
  const { action, content } = (args ?? {}) as Record<string, unknown>
  try {
    const list = open()
    const { ok, message } = await act(action, typeof content === 'string' ? content : '', list, locale)
    return { ok, message, ...(list.path && { path: list.path }), entries: await list.read() }
  } catch (error) {
    return { ok: false, message: messageOf(error) }
  }
}

async function act(action: unknown, content: string, list: AnchorList, locale: Locale): Promise<AnchorAnswer> {
  if (action === 'list') {
    const [{ length }, path] = [await list.read(), list.path ?? say(locale, 'the list', '清单')]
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

/** `/anchor [--workspace] [list | add TEXT | remove TEXT]`, as a person types it. */
export function anchorCommand(line: string, runtime: Runtime, locale: Locale): Promise<CommandAnswer> {
  const flag = /^(\s*(?:\w+\s+)?)(?:--workspace|-w)(?=\s|$)|\s(?:--workspace|-w)\s*$/
  const [, action, content] = /^\s*(\S*)\s*([\s\S]*)$/.exec(line.replace(flag, '$1')) ?? []
  const scope = flag.test(line) ? 'workspace' : 'default'
  return answerAsText({ action: action || 'list', content }, () => runtime.anchorList(scope), locale)
}

export async function answerAsText(
  args: { action: string; content: string | undefined },
  open: () => AnchorList,
  locale: Locale,
): Promise<CommandAnswer> {
  const { ok, message, entries = [] } = await editList(args, open, locale)
  return { ok, text: [message, ...(args.action === 'list' ? entries.map(entry => `- ${entry}`) : [])].join('\n') }
}
