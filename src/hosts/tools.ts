import { isRecallTool } from '../core/base/marker.js'
import type { RecallRequest } from '../core/contract/tools.js'
import { anchorTool } from '../core/contract/tools.js'
import type { Session } from './library/session.js'

/** What answers the two tools. */
export type Tools = Pick<Session, 'recall' | 'anchor'>

/** Answers a model's call of either tool, as text. */
export async function callTool(
  session: Tools,
  tool: string,
  args: unknown,
): Promise<{ text: string; isError: boolean }> {
  if (isRecallTool(tool)) return session.recall(args as RecallRequest)
  if (tool !== anchorTool().name) return { text: `There is no tool ${JSON.stringify(tool)}.`, isError: true }
  const answer = await session.anchor(args as Parameters<Session['anchor']>[0])
  return { text: JSON.stringify(answer), isError: !answer.ok }
}
