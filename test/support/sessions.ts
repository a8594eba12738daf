import { expect } from 'vitest'
import { testGuard } from './guard.js'
import { linesOf } from './texts.js'

let nextId = 0

/** One call and its result, in Chat Completions shape. */
export function step(name, args, content, id = `call_${nextId++}`) {
  return [
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: id, content },
  ]
}

export const user = content => ({ role: 'user', content })
export const answer = content => ({ role: 'assistant', content })

/** Output that no entry strategy takes, of about 15 tokens a line. */
export const output = (label, lines = 80) =>
  linesOf(lines, i => `${label} says that row ${i} of the report is in order today`)
export const code = (label, lines = 150) =>
  linesOf(lines, i => `  const ${label}Value${i % 4} = lookUp(table, ${i}) + offset(${i});`)

export const shell = (label, lines) => step('bash', { command: `report ${label}` }, output(label, lines))
export const read = (path, content, more = {}) => step('read', { file_path: path, ...more }, content)
export const edit = path => step('edit', { file_path: path, old_string: 'a', new_string: 'b' }, 'Done.')
export const chores = count =>
  Array.from({ length: count }, (_, i) => step('bash', { command: `true ${nextId} ${i}` }, 'ok')).flat()

export const results = messages => messages.filter(message => message.role === 'tool').map(message => message.content)
export const isStub = text => text.includes('[stub]')

export async function testSession(settings = {}, options = {}) {
  return (await testGuard({ settings, ...options })).session('s')
}

/** The request before each assistant message, and the one after the last message. */
export async function requestsOf(session, history, options = {}) {
  const requests = []
  for (let end = 1; end <= history.length; end++) {
    if (end < history.length && history[end].role !== 'assistant') continue
    requests.push(await session.prepare(history.slice(0, end), { format: 'chat', ...options }))
  }
  return requests
}

/** What goes out for a history that the session meets whole, when no cache is there to lose. */
export async function coldRequest(history, settings = {}, options = {}) {
  return (await (await testSession(settings)).prepare(history, { format: 'chat', ...options })).messages
}

export function cacheBreaks(requests) {
  const breaks = (request, index) =>
    requests[index].messages.some((message, at) => JSON.stringify(message) !== JSON.stringify(request.messages[at]))
  return requests.slice(1).filter(breaks).length
}

export function expectPaired(messages) {
  let open = []
  for (const message of messages) {
    if (message.role === 'tool') {
      expect(open).toContain(message.tool_call_id)
      open.splice(open.indexOf(message.tool_call_id), 1)
    } else {
      expect(open).toEqual([])
      open = (message.tool_calls ?? []).map(call => call.id)
    }
  }
  expect(open).toEqual([])
}

export function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze)
  return value
}
