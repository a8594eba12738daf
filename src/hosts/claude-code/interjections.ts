import { createReadStream, existsSync } from 'node:fs'
import { linesOf } from '../../files/lines.js'
import type { ModMessage } from '../../formats/messages/claude-code-mod.js'
import { interjectionIn } from '../../formats/transcripts/claude-code.js'
import { fieldsOf, objectsIn, stringOf, type Wire } from '../../formats/wire.js'

function recordOf(line: string): Wire {
  try {
    return fieldsOf(JSON.parse(line))
  } catch {
    // Claude Code may be writing it just now.
    return {}
  }
}

/**
 * The messages, with what the user typed during a turn in its place. Claude Code shows a mod none of that, so it comes
 * from the transcript, where each follows a result.
 */
export async function withInterjections(messages: readonly ModMessage[], transcript?: string): Promise<ModMessage[]> {
  const byCall = new Map<string, ModMessage[]>()
  let call = ''
  for await (const line of transcript && existsSync(transcript) ? linesOf(createReadStream(transcript)) : []) {
    if (!/"(?:tool_result|queued_command)"/.test(line)) continue
    const record = recordOf(line)
    if (record.type === 'user') call = stringOf(objectsIn(fieldsOf(record.message).content)[0]?.tool_use_id) || call
    const text = interjectionIn(record)
    if (text)
      byCall.set(call, [
        ...(byCall.get(call) ?? []),
        { role: 'user', text, toolUses: [], handle: `typed ${record.uuid}` },
      ])
  }
  return messages.flatMap(message => [
    message,
    ...(message.toolResults ?? []).flatMap(result => byCall.get(result.tool_use_id) ?? []),
  ])
}
