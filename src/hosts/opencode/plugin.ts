import { RECALL_TOOL } from '../../core/base/marker.js'
import { fixedLocale } from '../../core/contract/policy.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import { callTool, recallTool } from '../../core/contract/tools.js'
import { follow, messagesOf } from '../../formats/agents/log.js'
import { opencode } from '../../formats/agents/opencode.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import { COMMANDS, FAILED, Plugin } from '../agents/plugin.js'
import { Chats, usageOf } from './chat.js'
import { OPENCODE, type OpenCodeHooks, type OpenCodeInput, type OpenCodeTool } from './host.js'

/** OpenCode runs !`…` in a filled template as a command. With a place that no argument reaches, none gets into it. */
const EMPTY_TEMPLATE = '$9999'
/** A command always ends in a request. */
const AFTER_A_COMMAND = 'The user ran a command of a plugin, and has its answer. Reply "OK", and do nothing else.'

const idOf = ({ info }: Wire): unknown => fieldsOf(info).id

/** The entry that the loader in OpenCode's folder of plugins calls, once for each project folder. */
export async function start(input: OpenCodeInput): Promise<OpenCodeHooks> {
  const plugin = new Plugin(OPENCODE, opencode)
  const engine = await plugin.engines.for(input.directory)
  // OpenCode takes its tools once for all sessions, so recall is always among them, and hidden where it is not due.
  const tools = [recallTool(fixedLocale(engine.policy())), ...engine.toolsAtStart({ can: { recall: false } }, () => [])]
  const chats = new Chats(input)
  /** The sessions whose next transform is for a summary, and those whose request has had no usage yet. */
  const [summarising, unanswered] = [new Set<string>(), new Set<string>()]
  const commands = new Set<string>()

  const toolOf = ({ name, description, parameters }: ToolDefinition): OpenCodeTool => ({
    description,
    args: parameters.properties,
    async execute(args, { sessionID }): Promise<string> {
      const answer = await plugin.shielded(chats.of(sessionID), 'tool', session => callTool(session, name, args))
      if (!answer || answer.isError) throw new Error(answer?.text ?? FAILED.en)
      return answer.text
    },
  })

  /** OpenCode hands over only the messages that it will hide, so the whole history comes from its log. */
  const forSummary = async (id: string, head: readonly Wire[]): Promise<Wire[]> => {
    const chat = chats.of(id, head)
    const history = async (): Promise<Wire[]> => messagesOf(follow(opencode.readLog(await chat.log())).shown)
    const shortened = new Map(
      [...((await plugin.forSummary(chat, history))?.values() ?? [])].map(one => [idOf(one), one]),
    )
    return head.map(message => shortened.get(idOf(message)) ?? message)
  }

  return {
    tool: Object.fromEntries(tools.map(tool => [tool.name, toolOf(tool)])),
    // Left to itself, OpenCode would make every parameter required.
    async 'tool.definition'({ toolID }, output): Promise<void> {
      const tool = tools.find(({ name }) => name === toolID)
      if (tool) output.jsonSchema = tool.parameters
    },
    async config(config): Promise<void> {
      chats.config = config
      // The agent "explore" has only the tools that a rule names. The user's own rules follow ours, and so win.
      if (!(RECALL_TOOL in (config.permission ?? {})))
        config.permission = { [RECALL_TOOL]: 'allow', ...config.permission }
      for (const [name, words] of Object.entries(COMMANDS)) {
        if (config.command?.[name]) continue
        const description = words[engine.userLocale()]
        config.command = { ...config.command, [name]: { template: EMPTY_TEMPLATE, description, subtask: false } }
        commands.add(name)
      }
    },

    async 'chat.message'({ sessionID }, { message }): Promise<void> {
      const due = await plugin.tools(chats.of(sessionID))
      if (due?.every(({ name }) => name !== RECALL_TOOL)) message.tools = { ...message.tools, [RECALL_TOOL]: false }
    },
    async 'experimental.chat.messages.transform'(_, { messages }): Promise<void> {
      const id = stringOf(fieldsOf(messages[0]?.info).sessionID)
      // Only a summary of nothing has no messages.
      if (id === '') return summarising.clear()
      const isForSummary = summarising.delete(id)
      const sent = isForSummary
        ? await forSummary(id, messages)
        : await plugin.request(chats.of(id, messages), messages)
      if (sent) messages.splice(0, messages.length, ...sent)
      if (sent && !isForSummary) unanswered.add(id)
    },
    async 'experimental.session.compacting'({ sessionID }, { context }): Promise<void> {
      const note = await plugin.shielded(chats.of(sessionID), 'compaction prompt', session => session.summaryNote())
      if (note !== undefined) context.push(note)
      unanswered.delete(sessionID)
      summarising.add(sessionID)
    },
    async event({ event }): Promise<void> {
      const { type, sessionID, tokens } = fieldsOf(fieldsOf(event.properties).part)
      // The parts of a summary, and those that a fork copies, come this way too.
      if (type === 'step-finish' && unanswered.delete(stringOf(sessionID)))
        await plugin.shielded(chats.of(stringOf(sessionID)), 'usage', session => session.usage(usageOf(tokens)))
    },
    async 'tool.execute.before'({ tool, sessionID }, { args }): Promise<void> {
      const reason = await plugin.shielded(chats.of(sessionID), 'call', session => session.refusalOf({ tool, args }))
      if (reason !== undefined) throw new Error(reason)
    },
    async 'command.execute.before'({ command, sessionID, arguments: line }, { parts }): Promise<void> {
      if (!commands.has(command)) return
      const name = command as keyof typeof COMMANDS
      const answer = await plugin.shielded(chats.of(sessionID), 'command', session => session.command(name, line))
      // The user sees an `ignored` part and the model does not. A `synthetic` one is the other way round.
      const shown = { type: 'text', text: answer?.text ?? FAILED[engine.userLocale()], ignored: true }
      parts.splice(0, parts.length, shown, { type: 'text', text: AFTER_A_COMMAND, synthetic: true })
    },
    dispose: () => plugin.engines.close(),
  }
}
