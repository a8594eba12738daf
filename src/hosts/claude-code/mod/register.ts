// This folder runs inside Claude Code, which gives it no Node. So it asks a process for every decision.
import { type Locale, say } from '../../../core/base/locale.js'
import type { ModMessage } from '../../../formats/messages/claude-code-mod.js'
import type { Block, Host, InLoop, On, ToolAnswer, ToolCall } from './api.js'
import { ask, isRecallUnruled, isResting, lastFailure, note } from './ask.js'
import { messagesOf, withoutRecords, withTexts } from './messages.js'
import { retireAll } from './processes.js'

const savedOutputs = new Map<string, string>()
/** The results that a compaction kept. They are appended again if a hook has changed what it left. */
const kept = new Set<string>()
let transcript: string | undefined
let locale: Locale = 'en'

/** The text of a result that is one text. Images and several parts stay as they are. */
function soleText({ content }: Block): string | undefined {
  if (typeof content === 'string') return content
  return content?.length === 1 && content[0]?.type === 'text' ? content[0].text : undefined
}

async function textFor($: Host, block: Block, loop: InLoop): Promise<string | undefined> {
  const [text, id = ''] = [soleText(block), block.tool_use_id]
  const savedAt = savedOutputs.get(id)
  savedOutputs.delete(id)
  if (block.type !== 'tool_result' || !text || kept.delete(id) || isResting()) return undefined
  const messages = await messagesOf($, loop)
  // Without its call, a file that the model will edit could be taken for data.
  if (!messages?.some(({ toolUses }) => toolUses.some(call => call.tool_use_id === id))) return undefined
  const result = { tool_use_id: id, text, isError: block.is_error === true }
  return (await ask($, 'result', { result, savedAt }, loop, messages))?.text
}

async function rewritten($: Host, block: Block, loop: InLoop): Promise<Block> {
  const text = await textFor($, block, loop)
  if (text === undefined || text === soleText(block)) return block
  return { ...block, content: typeof block.content === 'string' ? text : [{ type: 'text', text }] }
}

async function answer($: Host, call: ToolCall): Promise<ToolAnswer> {
  const { tool, tool_use_id: _id, agentId: _agent, ...args } = call
  const name = tool.slice(tool.lastIndexOf('__') + 2)
  const reply = await ask($, 'call', { tool: name, args }, call, await messagesOf($, call))
  if (!reply) return { deny: `Try again, or repeat the first call. Density Guard did not answer: ${lastFailure()}` }
  return reply.isError ? { deny: reply.text } : { result: reply.text }
}

async function command($: Host, name: 'anchor' | 'density', line: string): Promise<{ text: string }> {
  const reply = await ask($, 'command', { name, line }, {})
  return { text: reply?.text ?? say(locale, 'Its hook failed: ', '插件的钩子出了故障：') + lastFailure() }
}

async function noticesBefore($: Host, loop: InLoop, coming: readonly ModMessage[]): Promise<readonly string[]> {
  const messages = isResting() ? undefined : await messagesOf($, loop)
  return (messages && (await ask($, 'turn', {}, loop, [...messages, ...coming]))?.notices) ?? []
}

async function beforeRequest($: Host, step: InLoop & { readonly model: string }): Promise<boolean> {
  const { agentId, model } = step
  note(step, {
    route: { model, ...(agentId === undefined && { contextWindow: (await $.session.usage()).context.window }) },
  })
  const messages = isResting() ? undefined : await messagesOf($, step)
  return messages !== undefined && (await ask($, 'step', {}, step, messages)) !== undefined
}

// Claude Code reads the names of events and tools from this text, so each is written out.
export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    const reply = await ask($, 'start', {}, {})
    for (const { name, description, parameters } of reply?.tools ?? [])
      await $.tool.register({ name, description, inputSchema: parameters, isDeferred: name !== 'density_recall' })
    locale = reply?.locale ?? locale
    await $.command.register({
      name: 'density',
      description: say(locale, 'What Density Guard saved, and what is off', 'Density Guard 节省了多少，哪些功能未启用'),
    })
    await $.command.register({
      name: 'anchor',
      description: say(
        locale,
        'List, add or remove what must survive a compaction',
        '查看、添加或删除压缩后必须保住的前提',
      ),
    })
    // A conversation that is resumed has its tools already, and would not say so.
    $.ui.invalidate('tool.offer')
    return next(event)
  })

  // A command may start no request, and its notices would be lost.
  on('prompt.submit', async ($, event, next) => {
    const prompt: ModMessage = { role: 'user', text: event.text, toolUses: [] }
    const notices = event.text.startsWith('/') ? [] : await noticesBefore($, {}, [prompt])
    return next(notices.length === 0 ? event : { ...event, context: [...(event.context ?? []), ...notices] })
  })

  // Only a subagent's first request waits for this.
  on('turn.start', async ($, event, next) => {
    const { agentId } = event
    if (agentId === undefined) return next(event)
    $.ui.invalidate('tool.offer', { agentId })
    note(event, { parentAgent: (await $.agent.list()).find(({ id }) => id === agentId)?.parentId })
    for (const text of await noticesBefore($, event, []))
      await $.session.append({ agentId, message: { type: 'user', content: [{ type: 'text', text }] } })
    return next(event)
  })

  on('session.end', async ($, event, next) => {
    await retireAll($)
    return next(event)
  })

  on('tool.offer', { tool: 'mcp__density-guard__density_recall' }, async (_, event, next) => {
    const offer = await next(event)
    note(event, { isRecallOffered: offer.isOffered })
    return offer
  })

  on('turn.step', async function* ($, event, next) {
    const isCounted = await beforeRequest($, event)
    const response = yield* next(event)
    if (isCounted && response.usage) await ask($, 'usage', { usage: response.usage }, event)
    return response
  })

  // The path comes from the tool's record, since a command can print a preview's words itself.
  on('tool.call', { tool: 'Bash' }, async (_, event, next) => {
    const ran = await next(event)
    const path = (ran.result as { persistedOutputPath?: unknown } | undefined)?.persistedOutputPath
    if (typeof path === 'string') savedOutputs.set(event.tool_use_id, path)
    return ran
  })

  // Unlike a settings hook, this sees failed commands, and a Read is not numbered again after it.
  on('session.append', { door: 'tool-result' }, async ($, event, next) => {
    const content: Block[] = []
    for (const block of event.message.content) content.push(await rewritten($, block, event))
    const isSame = content.every((block, index) => block === event.message.content[index])
    return next(isSame ? event : { ...event, message: { ...event.message, content } })
  })

  on('classic.PreCompact', async (_, event, next) => {
    transcript = event.transcript_path
    return next(event)
  })

  on('session.compact', async ($, event, next) => {
    const { note: anchors } = (await ask($, 'summarizing', {}, event)) ?? {}
    const instructions = [event.instructions, anchors].filter(Boolean).join('\n\n')
    const compacted = await next(anchors ? { ...event, instructions } : event)
    // A summary that is made ahead hides nothing yet.
    if (!compacted.messages || event.trigger === 'precompute') return compacted
    const [before, after] = [event.messages.map(withoutRecords), compacted.messages.map(withoutRecords)]
    const reply = await ask($, 'compacted', { before, after, transcript }, event)
    for (const result of after.flatMap(message => message.toolResults ?? [])) kept.add(result.tool_use_id)
    if (!reply || reply.mended.length + reply.replaced.length + reply.notices.length === 0) return compacted
    const notices = reply.notices.map((text): ModMessage => ({ role: 'user', text, toolUses: [] }))
    const texts = new Map(reply.mended)
    const staying = compacted.messages.filter((_, place) => !reply.replaced.includes(place))
    return { ...compacted, messages: [...staying.map(message => withTexts(message, texts)), ...notices] }
  })

  // Recall only reads what the model was meant to see. Answered here, it asks no question, and works in plan mode.
  on('tool.call', { tool: 'mcp__density-guard__density_recall' }, async ($, event, next) =>
    (await isRecallUnruled($)) ? answer($, event) : next(event),
  )
  on('tool.run', { tool: 'mcp__density-guard__density_recall' }, ($, event) => answer($, event))
  on('tool.run', { tool: 'mcp__density-guard__premise_anchor' }, ($, event) => answer($, event))
  on('command.run', { command: 'density' }, ($, event) => command($, 'density', event.args))
  on('command.run', { command: 'anchor' }, ($, event) => command($, 'anchor', event.args))
}
