// The part of pi's extension API that the plugin uses.
import type { Wire } from '../../formats/wire.js'
import type { Agent } from '../agents/plugin.js'

export const PI: Agent = { name: 'pi', tested: '1.10.0' }

export interface PiModel {
  readonly id: string
  readonly provider: string
  readonly api: string
  readonly baseUrl: string
  readonly contextWindow: number
  readonly reasoning: boolean
}

export interface PiContext {
  readonly cwd: string
  readonly hasUI: boolean
  readonly ui: { notify(text: string, level: 'info' | 'warning' | 'error'): void }
  readonly model: PiModel | undefined
  readonly modelRegistry: { streamSimple(model: PiModel, context: Wire, options: Wire): { result(): Promise<Wire> } }
  readonly sessionManager: {
    getSessionId(): string
    getHeader(): { readonly parentSession?: string } | null
    getBranch(): Wire[]
    buildSessionProjection(): { readonly messages: Wire[] }
  }
}

interface PiEvents {
  session_start: unknown
  before_agent_start: unknown
  context_with_system: { readonly messages: Wire[] }
  message_end: { readonly message: Wire }
  tool_call: { readonly toolName: string; readonly input: unknown }
  session_before_compact: { readonly preparation: Record<'messagesToSummarize' | 'turnPrefixMessages', Wire[]> }
  session_compact: unknown
  session_shutdown: unknown
}

export interface PiApi {
  on<Name extends keyof PiEvents>(name: Name, handler: (event: PiEvents[Name], ctx: PiContext) => unknown): void
  registerTool(
    tool: Wire & { execute(id: string, args: unknown, signal: unknown, onUpdate: unknown, ctx: PiContext): unknown },
  ): void
  registerCommand(name: string, command: { description: string; handler(line: string, ctx: PiContext): unknown }): void
  getActiveTools(): string[]
  getSettings(): Wire
}
