import type { ModMessage } from '../../../formats/messages/claude-code-mod.js'

// The part of Claude Code's interface for mods that we use. Its own types come only inside its binary.

export interface Host {
  readonly session: {
    id(): Promise<string>
    root(): Promise<string>
    append(
      row: InLoop & { readonly message: { readonly type: 'user'; readonly content: readonly Block[] } },
    ): Promise<unknown>
    usage(): Promise<{ readonly context: { readonly window: number } }>
    version(): Promise<{ readonly version: string }>
    messages(of: InLoop & { readonly last: number }): Promise<ModMessage[] | { readonly deny: string }>
  }
  readonly agent: { list(): Promise<readonly { readonly id: string; readonly parentId?: string }[]> }
  readonly process: {
    open(request: { readonly argv: readonly string[]; readonly cwd: string }): Promise<Child>
    send(input: Child & { readonly text: string }): Promise<void>
    read(child: Child): Promise<Piece>
    end(child: Child): Promise<void>
    close(child: Child): Promise<void>
  }
  readonly tool: {
    register(tool: { name: string; description: string; inputSchema: object; isDeferred: boolean }): Promise<unknown>
    check(call: { tool: string; input: unknown }): Promise<{ readonly decision: string; readonly rule?: string }>
  }
  readonly command: { register(command: { name: string; description: string }): Promise<unknown> }
  readonly clock: { after(ms: number, then: () => void): { cancel(): void } }
  readonly ui: { log(line: string): void; invalidate(event: 'tool.offer', of?: InLoop): void }
}

export interface Child {
  readonly token: unknown
}

type Piece =
  | { readonly stream: 'stdout' | 'stderr'; readonly text: string }
  | { readonly exit: { readonly code: number | null; readonly signal: string | null } }

export interface Block {
  readonly type: string
  readonly text?: string
  readonly tool_use_id?: string
  readonly is_error?: boolean
  readonly content?: string | readonly Block[]
}

export interface InLoop {
  /** Absent in the main conversation. */
  readonly agentId?: string
}

/** The call's arguments stand beside these keys. */
export interface ToolCall extends InLoop {
  readonly tool: string
  readonly tool_use_id: string
}

export interface ToolAnswer {
  readonly result?: unknown
  readonly deny?: string
}

interface Events {
  'session.start': [object, unknown]
  'prompt.submit': [{ readonly text: string; readonly context?: readonly string[] }, unknown]
  'turn.start': [InLoop, unknown]
  'session.end': [object, unknown]
  'session.append': [InLoop & { readonly message: { readonly content: readonly Block[] } }, unknown]
  'session.compact': [
    InLoop & { readonly trigger: string; readonly instructions?: string; readonly messages: readonly ModMessage[] },
    { readonly messages?: readonly ModMessage[] },
  ]
  'classic.PreCompact': [{ readonly transcript_path: string }, unknown]
  'tool.offer': [InLoop, { readonly isOffered: boolean }]
  'tool.call': [ToolCall, ToolAnswer]
  'tool.run': [ToolCall, ToolAnswer]
  'command.run': [{ readonly args: string }, { readonly text: string }]
}

type Hook<Name extends keyof Events> = (
  $: Host,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>

/** One request to the model. Its response streams through the hook. */
type Step<Chunk> = AsyncGenerator<Chunk, { readonly usage: object | null }>
type StepEvent = InLoop & { readonly model: string }

export interface On {
  (
    name: 'turn.step',
    hook: <Chunk>($: Host, event: StepEvent, next: (event: StepEvent) => Step<Chunk>) => Step<Chunk>,
  ): void
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void
  <Name extends keyof Events>(name: Name, matcher: Record<string, string>, hook: Hook<Name>): void
}
