import { localeHere } from '../../config/user-locale.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import { callTool } from '../../core/contract/tools.js'
import { toStandardError } from '../../engines.js'
import { pi } from '../../formats/agents/pi.js'
import type { Wire } from '../../formats/wire.js'
import { type Chat, COMMANDS, FAILED, Plugin } from '../agents/plugin.js'
import { chatOf, usageOf } from './chat.js'
import { PI, type PiApi, type PiContext } from './host.js'

/** The entry that the loader in pi's folder of extensions calls, once for each session that pi opens. */
export async function start(api: PiApi, version: string): Promise<void> {
  const plugin = new Plugin(PI, pi)
  const chat = (ctx: PiContext): Chat => chatOf(api, ctx, version)
  const historyOf = (ctx: PiContext): Wire[] => ctx.sessionManager.buildSessionProjection().messages
  const offered = new Set<string>()

  const offer = (tool: ToolDefinition): void => {
    offered.add(tool.name)
    api.registerTool({
      ...pi.declare(tool),
      async execute(_id, args, _signal, _onUpdate, ctx): Promise<Wire> {
        const answer = await plugin.shielded(chat(ctx), 'tool', session => callTool(session, tool.name, args))
        return {
          content: [{ type: 'text', text: answer?.text ?? FAILED.en }],
          details: {},
          isError: answer?.isError ?? true,
        }
      },
    })
  }
  // The policy file may have changed between two prompts.
  for (const event of ['session_start', 'before_agent_start'] as const)
    api.on(event, async (_, ctx) => {
      for (const tool of (await plugin.tools(chat(ctx))) ?? []) if (!offered.has(tool.name)) offer(tool)
    })

  // Unlike `context`, this hook shows the system prompt, and leaves later changes to it where they are cached.
  api.on('context_with_system', async ({ messages }, ctx) => ({
    messages: (await plugin.request(chat(ctx), messages)) ?? messages,
  }))
  api.on('message_end', async ({ message }, ctx) => {
    const usage = usageOf(message)
    if (message.role === 'assistant' && usage.input > 0)
      await plugin.shielded(chat(ctx), 'usage', session => session.usage(usage))
  })
  api.on('tool_call', async ({ toolName: tool, input: args }, ctx) => {
    const reason = await plugin.shielded(chat(ctx), 'call', session => session.refusalOf({ tool, args }))
    return reason === undefined ? undefined : { block: true, reason }
  })

  api.on('session_before_compact', async ({ preparation }, ctx) => {
    const shortened = await plugin.forSummary(chat(ctx), async () => historyOf(ctx))
    const note = await plugin.shielded(chat(ctx), 'compaction prompt', session => session.summaryNote())
    for (const part of ['messagesToSummarize', 'turnPrefixMessages'] as const)
      preparation[part] = preparation[part].map(message => shortened?.get(message) ?? message)
    const { messagesToSummarize: whole, turnPrefixMessages: begun } = preparation
    if (note !== undefined) (whole.length > 0 ? whole : begun).push(pi.compose('user', note, []))
  })
  api.on('session_compact', (_, ctx) => plugin.catchUp(chat(ctx), historyOf(ctx)))
  api.on('session_shutdown', () => plugin.engines.close())

  const locale = await localeHere()
  for (const name of ['anchor', 'density'] as const)
    api.registerCommand(name, {
      description: COMMANDS[name][locale],
      async handler(line, ctx): Promise<void> {
        const answer = await plugin.shielded(chat(ctx), 'command', session => session.command(name, line))
        if (ctx.hasUI) ctx.ui.notify(answer?.text ?? FAILED[locale], answer?.ok ? 'info' : 'error')
        else toStandardError(answer?.text ?? FAILED[locale])
      },
    })
}
