// The part of OpenCode's plugin API that the plugin uses.
import type { Wire } from '../../formats/wire.js'
import type { Agent } from '../agents/plugin.js'

export const OPENCODE: Agent = { name: 'opencode', tested: '1.19.5' }

type Ask = (options: Wire) => Promise<{ readonly data: unknown }>

export interface OpenCodeClient {
  readonly session: { readonly get: Ask; readonly messages: Ask }
  readonly config: { readonly providers: Ask }
  readonly app: { readonly agents: Ask }
  readonly tui: { readonly showToast: Ask }
}

export interface OpenCodeInput {
  readonly client: OpenCodeClient
  readonly directory: string
}

export interface OpenCodeConfig {
  permission?: Wire
  command?: Wire
  readonly compaction?: { readonly auto?: boolean; readonly reserved?: number }
}

interface InSession {
  readonly sessionID: string
}

export interface OpenCodeTool {
  readonly description: string
  readonly args: unknown
  execute(args: unknown, context: InSession): Promise<string>
}

/** Each hook answers by changing its last argument. One that throws fails the call or the turn. */
export interface OpenCodeHooks {
  readonly tool: Record<string, OpenCodeTool>
  config(config: OpenCodeConfig): Promise<void>
  event(input: { readonly event: { readonly type: string; readonly properties: unknown } }): Promise<void>
  dispose(): Promise<void>
  'chat.message'(input: InSession, output: { readonly message: { tools?: Wire } }): Promise<void>
  'tool.definition'(input: { readonly toolID: string }, output: { jsonSchema?: unknown }): Promise<void>
  'tool.execute.before'(input: InSession & { readonly tool: string }, output: { readonly args: unknown }): Promise<void>
  'command.execute.before'(
    input: InSession & { readonly command: string; readonly arguments: string },
    output: { readonly parts: Wire[] },
  ): Promise<void>
  'experimental.chat.messages.transform'(input: unknown, output: { readonly messages: Wire[] }): Promise<void>
  'experimental.session.compacting'(input: InSession, output: { readonly context: string[] }): Promise<void>
}
