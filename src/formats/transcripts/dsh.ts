import { readDshMessage } from '../dsh/items.js'
import type { Wire } from '../wire.js'
import { fieldsOf, stringOf, textOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

const MESSAGE = /^(?:user|assistant|system|developer)\/message$|^tool\/result$/
const PACKED = /^(?:text|reasoning|tool-call)-chunks$/

export const dsh: LogReader = {
  format: 'dsh',
  recognises: ({ type, version, id }) => type === 'session' && typeof version === 'number' && id !== undefined,
  read(records: readonly Wire[], recording: Recording): void {
    const bySeq = new Map<unknown, Wire>()
    let next = 0
    for (const record of records) {
      const [type, data] = [stringOf(record.type), fieldsOf(record.data)]
      if (type === 'session') continue
      // A packed row stands for several events. Some exports leave `seq` out, so it is counted here too.
      const seq = typeof record.seq === 'number' ? record.seq : next
      const packed = data.texts ?? data.args
      next = seq + (PACKED.test(type) && Array.isArray(packed) ? packed.length : 1)
      const replaced = Array.isArray(record.sourceEventSeqs) ? record.sourceEventSeqs : []
      if (MESSAGE.test(type) && typeof record.surfaceOp === 'object') {
        // A pruned result stands for its original, and a summary for the message that was put in its place.
        const stands = type === 'tool/result' ? bySeq.get(replaced[0]) : bySeq.get('summary')
        if (stands) bySeq.set(seq, stands)
      } else if (MESSAGE.test(type))
        bySeq.set(seq, recording.say(readDshMessage(fieldsOf(data.message ?? data)), record.time))
      else if (type === 'compaction/summary') bySeq.set('summary', compact(data, bySeq, recording))
      else if (type === 'request/context') recording.route = routeOf(data)
      else if (type === 'request/header') sayPrompt(data, recording)
      else if (!PACKED.test(type) && !type.includes('/')) recording.skippedLines++
    }
  },
}

function compact({ summary, shadowedSeqs }: Wire, bySeq: ReadonlyMap<unknown, Wire>, recording: Recording): Wire {
  const message = { role: 'system', content: textOf(summary) }
  const hidden = (Array.isArray(shadowedSeqs) ? shadowedSeqs : []).flatMap<Wire>(seq => bySeq.get(seq) ?? [])
  recording.compact(message.content, hidden, [message])
  return message
}

function routeOf({ provider, model, contextWindow }: Wire): Recording['route'] {
  return {
    provider: stringOf(provider),
    model: stringOf(model),
    ...(typeof contextWindow === 'number' && contextWindow > 0 && { contextWindow }),
  }
}

/** The header follows the first prompt in the log, but the system prompt goes before it. */
function sayPrompt({ header }: Wire, recording: Recording): void {
  const content = stringOf(fieldsOf(header).system)
  if (
    !content ||
    recording.history.some(({ role }) => role === 'assistant') ||
    recording.history[0]?.content === content
  )
    return
  const message = { role: 'system', content }
  recording.steps.unshift({ message, at: undefined })
  recording.history.unshift(message)
}
