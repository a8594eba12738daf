import type { Locale } from '../../core/base/locale.js'
import type { AnchorAnswer, RecallRequest } from '../../core/contract/tools.js'
import { anchorTool, recallTool } from '../../core/contract/tools.js'
import type { Session } from '../library/session.js'
import type { DshTool } from './host.js'

export function dshRecallTool(session: () => Promise<Session>, locale: Locale): DshTool {
  return {
    ...recallTool(locale),
    output: { schema: { type: 'string' }, render: (_, text: string) => [{ type: 'text', text }] },
    async execute(args: unknown): Promise<string> {
      const { text, isError } = await (await session()).recall(args as RecallRequest)
      // This is how a tool tells DSH that the call failed.
      if (isError) throw new Error(text)
      return text
    },
  }
}

export function dshAnchorTool(session: () => Promise<Session>, locale: Locale): DshTool {
  return {
    ...anchorTool(locale),
    output: {
      schema: { type: 'object', additionalProperties: true },
      render: (_, answer: AnchorAnswer) => [{ type: 'text', text: JSON.stringify(answer) }],
    },
    execute: async args => (await session()).anchor(args as Parameters<Session['anchor']>[0]),
  }
}
