import type { Policy } from '../../core/contract/policy.js'
import { editsHistory } from '../../core/contract/policy.js'
import { signerOf } from '../../formats/dsh/binding.js'
import type { DshSession } from './host.js'
import { shownMessages } from './surface.js'
import { canEditSurface, USE_TESTED } from './versions.js'

/** The cause and the cure, where the policy asks for history edits and this session cannot have them. */
export function whyNoEdits(session: DshSession, policy: Policy): string | undefined {
  if (!editsHistory(policy)) return undefined
  if (!canEditSurface(session))
    return `history edits are off: this DSH writes log format ${session.header.version}, which was never tested. ${USE_TESTED}`
  const signer = policy.editSignedHistory ? undefined : signerOf(shownMessages(session, session.surface.nodes))
  return (
    signer &&
    `history edits are off: ${signer} signs its thinking. New results are still rewritten. To prune too, start a session with another model.`
  )
}
