import type { ModMessage } from '../../../formats/messages/claude-code-mod.js'
import type { Host, InLoop } from './api.js'

/** Claude Code gives a mod only so many of the newest messages. */
const MOST_READ = 4096

/** The last reading of each conversation that has outgrown `MOST_READ`, or may soon. */
const long = new Map<string | undefined, readonly ModMessage[]>()

/** The records beside the texts can be far larger than they are. */
export function withoutRecords({ role, text, toolUses, toolResults = [], uuid, handle }: ModMessage): ModMessage {
  return {
    role,
    text,
    uuid,
    handle,
    toolUses: toolUses.map(({ tool_use_id, tool, input }) => ({ tool_use_id, tool, input })),
    toolResults: toolResults.map(({ tool_use_id, text, isError }) => ({ tool_use_id, text, isError })),
  }
}

/** The message with new texts for its results, by their calls' ids. Claude Code takes them only from one with no handle. */
export function withTexts(message: ModMessage, texts: ReadonlyMap<string, string>): ModMessage {
  if (!message.toolResults?.some(result => texts.has(result.tool_use_id))) return message
  const { role, text, toolUses, toolResults = [] } = withoutRecords(message)
  const mended = toolResults.map(result => ({ ...result, text: texts.get(result.tool_use_id) ?? result.text }))
  return { role, text, toolUses, toolResults: mended }
}

/** What the model sees of a conversation. Nothing if Claude Code does not say. */
export async function messagesOf($: Host, { agentId }: InLoop): Promise<readonly ModMessage[] | undefined> {
  const read = await $.session.messages({ last: MOST_READ, ...(agentId !== undefined && { agentId }) })
  if (!Array.isArray(read)) return undefined
  const earlier = read.length < MOST_READ ? [] : (long.get(agentId) ?? [])
  const start = earlier.findIndex(({ uuid }) => uuid === read[0]?.uuid)
  const messages = [...earlier.slice(0, Math.max(0, start)), ...read.map(withoutRecords)]
  if (messages.length > MOST_READ / 2) long.set(agentId, messages)
  else long.delete(agentId)
  return messages
}

/** How many messages from the start are the same. Claude Code may clear an old result in its place. */
export function sharedStart(earlier: readonly ModMessage[], now: readonly ModMessage[]): number {
  const differs = earlier.findIndex(({ uuid, text, toolUses, toolResults = [] }, index) => {
    const other = now[index]
    return (
      !other ||
      other.uuid !== uuid ||
      other.text !== text ||
      other.toolUses.length !== toolUses.length ||
      (other.toolResults?.length ?? 0) !== toolResults.length ||
      toolResults.some((result, nth) => other.toolResults?.[nth]?.text !== result.text)
    )
  })
  return differs === -1 ? earlier.length : differs
}
