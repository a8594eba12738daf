import { digestOf } from '../../core/base/text.js'
import type { Wire } from '../wire.js'
import { objectsIn, stringOf } from '../wire.js'

/** What sets an answer of Anthropic's apart from any other: its first signature, or its first call's id. Nothing if it has neither. */
export function answerDigest(blocks: readonly Wire[]): string | undefined {
  const mark = blocks
    .map(({ type, signature, data, id }) =>
      stringOf(type === 'redacted_thinking' ? data : type === 'tool_use' ? id : signature),
    )
    .find(Boolean)
  return mark && digestOf(mark).slice(0, 16)
}

/** That of a history's last answer. */
export function lastAnswerIn(messages: readonly Wire[]): string | undefined {
  return answerDigest(objectsIn(messages.findLast(({ role }) => role === 'assistant')?.content))
}
