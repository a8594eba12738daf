import { bindsPrefix, isBoundClaude } from '../messages/anthropic.js'
import type { Wire } from '../wire.js'
import { fieldsOf, objectsIn, stringOf } from '../wire.js'

/** DSH keeps signatures beside a reply. Other APIs put their own state into the same field, and check no prefix. */
function isSigned(message: Wire): boolean {
  const source = fieldsOf(message.source)
  const { response, blocks } = fieldsOf(source.replayState)
  const model = stringOf(source.model)
  return (
    objectsIn(blocks).some(
      block => block.type === 'reasoning' && Boolean(block.thinkingSignature ?? block.signature),
    ) && (fieldsOf(response).api === 'anthropic-messages' ? bindsPrefix(model) : isBoundClaude(model))
  )
}

/**
 * Whether signed thinking binds what was sent before it. It goes by the model that wrote each reply, since an edit
 * stays in DSH's log, and the user may switch back to that model.
 */
export function bindingOf(messages: readonly Wire[], model: string): 'now' | 'later' | undefined {
  if (messages.some(isSigned)) return 'now'
  return isBoundClaude(model) ? 'later' : undefined
}
