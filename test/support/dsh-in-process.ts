import { randomUUID } from 'node:crypto'
import { createRequire } from 'node:module'
import { beforeEach, onTestFinished } from 'vitest'
import * as plugin from '../../src/hosts/dsh/plugin.js'
import { ROOT } from './cli.js'
import { scratch } from './scratch.js'

// DSH's packages are loaded by Node itself, so that they share one copy of cordis.
const load = name =>
  createRequire(`${ROOT}.hosts/dsh/host/node_modules/.pnpm/node_modules/x.js`)(`@deepseek-ai/${name}`)

const text = value => [{ type: 'text', text: value }]
const AGENT = { provider: 'mock', model: 'm' }

/** Ids go into the keys of events, so each test counts its own, through all its restarts. */
let calls = 0
beforeEach(() => {
  calls = 0
})

/** All that a request's messages say, one string for each. */
export const textsOf = request =>
  request.messages.map(({ content }) =>
    content
      .flatMap(block => block.content ?? [block])
      .map(block => block.text ?? block.name ?? '')
      .join(''),
  )
export const toolsOf = request => (request.tools ?? []).map(tool => tool.name)

/**
 * DSH's real services in this process, with a scripted model. A step of the script is a reply's text, or
 * `[tool, args]`, or a function of the request that gives one of those. The tool `emit` returns what it is told to.
 */
export async function bootDsh({
  config = {},
  root = scratch(),
  cwd = scratch(),
  window = 1_000_000,
  summary = 'Work went on.',
  reasoning = undefined,
} = {}) {
  const ctx = new (load('cordis').Context)()
  const mount = (name, options = {}) => ctx.plugin(load(name).default ?? load(name), options)
  for (const name of [
    'llm',
    'session',
    'system-prompt',
    'tools',
    'agent',
    'token-meter',
    'commands',
    'invariants',
    'session/invariant',
  ])
    await mount(`dsh-${name}`)
  await mount('dsh-session-persistence-jsonl', { root })
  await mount('dsh-compaction-basic')
  await mount('dsh-agent-loop', { agents: [] })

  const host = { ctx, mount, root, cwd, script: [], requests: [], sideCalls: [], outputs: new Map() }
  class Scripted extends load('dsh-llm').LlmAdapter {
    async resolveModel(provider, id) {
      return { provider, id, name: id, context: { contextWindow: window }, ...(reasoning && { reasoning }) }
    }

    async *stream(request) {
      const isSide = request.purpose === 'compaction' || request.system?.startsWith('You keep the notes')
      ;(isSide ? host.sideCalls : host.requests).push(request)
      const next = isSide ? summary : (host.script.shift() ?? 'Done.')
      const step = typeof next === 'function' ? next(request) : next
      const block = Array.isArray(step)
        ? { type: 'tool-call', id: `call-${++calls}`, name: step[0], arguments: JSON.stringify(step[1]) }
        : text(step)[0]
      yield { type: 'block-start', index: 0, blockType: block.type }
      if (block.text) yield { type: 'text-delta', index: 0, text: block.text }
      yield { type: 'block-end', index: 0, block }
      yield { type: 'finish', reason: { kind: block.text ? 'stop' : 'tool-calls' } }
    }
  }
  ctx.llm.registerAdapter(['mock'], new Scripted())
  ctx.tools.register({
    name: 'emit',
    description: 'Prints.',
    parameters: { type: 'object', properties: { command: { type: 'string' } } },
    output: { schema: { type: 'string' }, render: (_, value) => text(value) },
    execute: async ({ command }) => host.outputs.get(command),
  })
  let fiber = config && (await ctx.plugin(plugin, config))
  onTestFinished(() => ctx.fiber.dispose())

  return Object.assign(host, {
    emit(output) {
      const command = `job ${host.outputs.size}`
      host.outputs.set(command, output)
      return ['emit', { command }]
    },
    start: async (sessionId = 's', meta = {}, more = {}) =>
      (await ctx.agents.create({ sessionId, meta: { cwd, ...meta }, agentOptions: AGENT, ...more })).agent,
    resume: async (resumeSessionId = 's') => (await ctx.agents.resume({ resumeSessionId, agentOptions: AGENT })).agent,
    /** Runs one turn, and gives its last request. */
    async turn(agent, prompt, ...script) {
      host.script = script
      agent.followup({ id: randomUUID(), role: 'user', content: text(prompt), source: { kind: 'user' } })
      await agent.whenIdle()
      const { reason } = agent.session.events.findLast(event => event.type === 'turn/end').data
      if (reason.kind !== 'completed') throw new Error(`the turn ended with ${JSON.stringify(reason)}`)
      return host.requests.at(-1)
    },
    command: async (agent, line) => (await ctx.commands.execute(agent, line, [], new AbortController().signal)).result,
    compact: agent => ctx.compaction.compactNow(agent, new AbortController().signal),
    async reloadPlugin(next = config) {
      await fiber.dispose()
      fiber = await ctx.plugin(plugin, next)
    },
    /** Stops this DSH, and opens the session from disk in a new one. */
    async restart(agent, options = {}) {
      await ctx.sessions.flush(agent.session)
      await ctx.fiber.dispose()
      const next = await bootDsh({ config, root, cwd, window, summary, ...options })
      return [next, await next.resume(agent.id)]
    },
  })
}
