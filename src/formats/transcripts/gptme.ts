import { gptmeReader, RESUME_NOTICE } from '../gptme/messages.js'
import type { Wire } from '../wire.js'
import { fieldsOf, stringOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

export const gptme: LogReader = {
  format: 'gptme',
  recognises: ({ role, content, timestamp }) =>
    /^(?:system|user|assistant)$/.test(stringOf(role)) && typeof content === 'string' && typeof timestamp === 'string',
  read(records: readonly Wire[], recording: Recording): void {
    const messages = records.filter(record => gptme.recognises({ timestamp: '', ...record }))
    recording.skippedLines += records.length - messages.length
    const sent = messages.filter(message => message.ui_only !== true)
    const answered = new Map<string | undefined, Wire>()
    for (const [index, item] of sent.map(gptmeReader()).entries()) {
      const { timestamp, metadata } = sent[index] as Wire
      const model = stringOf(fieldsOf(metadata).model)
      if (model) recording.route = { model }
      // gptme overwrites its log on a compaction, so what the summary replaced is not in it.
      const isSummary = stringOf(sent[index - 1]?.content).startsWith(RESUME_NOTICE)
      const earlier = item.role === 'tool' ? answered.get(item.callId) : undefined
      if (item.role === 'assistant') answered.clear()
      if (earlier) recording.extend(earlier, item)
      else {
        const message = recording.say(isSummary ? { role: 'system', text: item.text } : item, timestamp)
        if (item.role === 'tool') answered.set(item.callId, message)
      }
    }
  },
}
