import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Wire } from '../../formats/wire.js'

// The parts of DSH that the plugin uses. A linked plugin cannot import DSH's packages, so they are described here.

export interface DshEvent {
  readonly type: string
  readonly seq: number
  readonly data: Wire
  readonly surfaceOp?: unknown
  readonly sourceEventSeqs?: readonly number[]
}

export interface DshSession {
  readonly id: string
  readonly header: {
    readonly version: number
    readonly cwd?: string
    readonly parentSession?: string
    readonly origin?: string
  }
  readonly surface: { readonly nodes: readonly number[] }
  readonly events?: readonly DshEvent[]
  eventAt?(seq: number): DshEvent | undefined
  deriveEventMessage(event: DshEvent): Wire | null
  append(type: string, data: Wire, placement?: Wire): DshEvent
  requestContext?(): { provider: string; model: string; contextWindow?: number } | undefined
  requestHeader?(): { config?: { maxTokens?: number } } | undefined
}

export interface DshTool {
  readonly name: string
  readonly description: string
  readonly parameters: Wire
  readonly output: { readonly schema: Wire; render(args: unknown, value: never): Wire[] }
  execute(args: unknown): Promise<unknown>
}

export interface DshAgent {
  readonly id: string
  readonly session: DshSession
  readonly options: { readonly provider?: string; readonly model?: string }
  readonly ctx: { readonly tools: { register(tool: DshTool): () => void } }
}

export interface Execution {
  readonly name: string
  readonly callId: string
  readonly arguments: unknown
  readonly agent?: DshAgent
  readonly parent?: unknown
}

export interface CallDecision {
  readonly kind: string
  readonly reason?: string
}

export interface ResultDecision {
  readonly kind: string
  readonly content?: readonly Wire[]
  readonly value?: unknown
}

export interface StepDecision {
  readonly kind: string
  readonly messages?: readonly Wire[]
}

export interface Step {
  readonly agent: DshAgent
  readonly messages: readonly Wire[]
}

export interface ModelInfo {
  readonly context?: { readonly contextWindow?: number }
  readonly defaultMaxTokens?: number
  readonly reasoning?: { readonly efforts?: readonly { readonly id: string }[] }
}

export interface ModelCall {
  readonly purpose?: string
  readonly sessionId?: string
  readonly messages: Wire[]
}

export interface DshHooks {
  'tools/pre-execute'(execution: Execution, next: () => Promise<CallDecision>): Promise<CallDecision>
  'tools/post-execute'(
    execution: Execution,
    result: { content: readonly Wire[] },
    next: () => Promise<ResultDecision>,
  ): Promise<ResultDecision>
  'agent/pre-step'(step: Step, next: () => Promise<StepDecision>): Promise<StepDecision>
  'llm/stream'(request: ModelCall, next: () => AsyncIterable<Wire>): AsyncIterable<Wire>
  /** 0.2.1 has only this one, and waits for it. */
  'agent/created'(payload: { agent: DshAgent }): Promise<void>
  'agent/session-start'(payload: { agent: DshAgent }): void
  'agent/disposed'(payload: { agent: DshAgent }): void
  'session/event'(session: DshSession, event: DshEvent): void
}

export interface DshCommand {
  readonly name: string
  readonly description: string
  readonly input: { readonly hint: string }
  handler(invocation: { agent: DshAgent; rawInput: string }): Promise<{ kind: 'success' | 'error'; text: string }>
}

export interface DshContext {
  readonly llm: {
    stream(request: Wire): AsyncIterable<Wire>
    resolveModelInfo(provider: string, model: string): Promise<ModelInfo>
  }
  readonly tokenMeter: { estimateMessage(message: Wire): number }
  readonly agents: { list(): DshAgent[] }
  readonly commands: { register(command: DshCommand): () => void }
  readonly webServer: {
    register(route: {
      kind: 'prefix'
      path: string
      handler(request: IncomingMessage, response: ServerResponse): unknown
    }): () => void
  }
  on<Name extends keyof DshHooks>(name: Name, listener: DshHooks[Name], options?: { prepend: boolean }): void
  effect(start: () => () => unknown): () => unknown
  inject(services: string[], start: (context: DshContext) => void): void
  get(service: string): unknown
}
