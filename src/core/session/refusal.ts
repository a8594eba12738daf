import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { isRecallTool, markerName, RECALL_TOOL } from '../base/marker.js'
import { stringsOf } from '../content/call-arguments.js'
import { describeCall } from '../content/tool-call.js'
import type { ToolResult } from '../contract/result.js'
import { stubIdsIn } from '../conversation/wording.js'

/**
 * What to answer to a call that would write a stub in place of the text that it stands for. A marker that the session
 * never handed out is just text, and so is a stub that a call searches for, replaces, or passes on to another agent.
 */
export function refusalOf(
  { tool = '', args }: Pick<ToolResult, 'tool' | 'args'>,
  markers: ReadonlyMap<string, unknown>,
  locale: Locale,
): string | undefined {
  const { isRead, isSearch, mayWrite } = describeCall(tool, args)
  if (!mayWrite || isRead || isSearch || isRecallTool(tool)) return undefined
  const id = stringsOf(typeof args === 'string' ? args : JSON.stringify(args ?? {}))
    .filter(({ field }) => !/(?:^|\.)(?:old|search)\w*$/i.test(field))
    .flatMap(({ text }) => stubIdsIn(text))
    .find(found => markers.has(found))
  if (id === undefined) return undefined
  const marker = markerName(id)
  return say(
    locale,
    `Density Guard did not run this call: it holds the stub ${marker}, which only stands for text that has left your context. Write the real text. ${RECALL_TOOL} with that marker gives the original.`,
    `Density Guard 未执行此调用：参数里有存根 ${marker}，它只是已移出上下文的文字的占位。请写出真正的内容；用 ${RECALL_TOOL} 加该标记可取回原文。`,
  )
}
