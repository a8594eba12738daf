import type { Limit } from '../contract/limits.js'
import type { Policy } from '../contract/policy.js'
import { editsHistory, rewritesEntries } from '../contract/policy.js'
import { triggerOf } from '../contract/route.js'
import type { Frame, HostRequest } from './frame.js'

export const isSigned = ({ prefixBound }: HostRequest, policy: Policy): boolean =>
  prefixBound === 'now' && !policy.editSignedHistory

/** All that is off in a request, each with the first cause that would have to go. */
export function limitsOf(frame: Frame): Limit[] {
  const { request, runtime } = frame
  const guard: Limit[] =
    runtime.policy.guard !== 'warn' ? ['guard-off'] : request.can.compactions === 'unseen' ? ['unseen-compactions'] : []
  if (!rewritesEntries(runtime.policy)) return ['measuring', ...guard]
  const serverHolds = request.can.edit === 'new' && !request.can.keepChanges
  if (serverHolds && frame.known.some(({ item, call }) => item.role === 'tool' && !call))
    return ['unknown-calls', ...guard]
  // A list that is made again before the next step only lacks the tool for now.
  const lacksRecall = !request.can.recall || (request.hasRecall === false && request.can.listTools === 'once')
  const noEdits = whyNoEdits(request, runtime.policy)
  const stopped: Limit[] = [...(lacksRecall ? ['no-recall' as const] : []), ...(noEdits ? [noEdits] : [])]
  return [...(stopped.length > 0 ? stopped : limitsOfEdits(frame)), ...guard]
}

function whyNoEdits(request: HostRequest, policy: Policy): Limit | undefined {
  const { edit, keepChanges } = request.can
  if (!editsHistory(policy)) return 'safe-mode'
  if (edit === 'nothing') return 'unknown-format'
  if (edit === 'new') return keepChanges ? 'plugin-only' : 'server-history'
  return isSigned(request, policy) ? 'signed-thinking' : undefined
}

function limitsOfEdits({ route, runtime, model }: Frame): Limit[] {
  const lacksModel =
    !model && runtime.strategies.active('history', { route }).some(({ strategy }) => strategy.needs?.includes('model'))
  return [
    ...(triggerOf(route) === undefined ? ['no-window' as const] : []),
    ...(lacksModel ? ['no-model' as const] : []),
  ]
}
