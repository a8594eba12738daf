/** One short session, as each host records it: a request, a call, its result, an answer. */
export const jsonl = records => `${records.map(record => JSON.stringify(record)).join('\n')}\n`

const timestamp = '2026-03-02T09:00:00Z'
const text = value => [{ type: 'text', text: value }]

export function claudeCodeLog(result, more = []) {
  const line = (type, message, fields = {}, index = 0) => ({
    parentUuid: null,
    isSidechain: false,
    timestamp,
    type,
    message: { role: type, ...message },
    uuid: `u${index}`,
    ...fields,
  })
  const entries = [
    ['user', { content: 'Check it.' }],
    ['assistant', { id: 'm1', model: 'claude-test', content: [{ type: 'thinking', thinking: 'Hm.', signature: 's' }] }],
    ['assistant', { id: 'm1', content: [{ type: 'tool_use', id: 'c1', name: 'shell', input: { command: 'check' } }] }],
    ['user', { content: 'A subagent speaks.' }, { isSidechain: true }],
    ['user', { content: [{ type: 'tool_result', tool_use_id: 'c1', content: result }] }],
    ['assistant', { id: 'm2', content: text('Fine.') }],
    ...more,
  ]
  return [
    { type: 'file-history-snapshot' },
    ...entries.map(([type, message, fields], index) => line(type, message, fields, index)),
  ]
}

export function codexLog(result, more = []) {
  const item = payload => ({ timestamp, type: 'response_item', payload })
  return [
    { timestamp, type: 'session_meta', payload: { id: 's' } },
    item({ type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Check it.' }] }),
    item({ type: 'reasoning', encrypted_content: 'x' }),
    item({ type: 'function_call', name: 'shell', call_id: 'c1', arguments: '{"command":"check"}' }),
    item({ type: 'function_call_output', call_id: 'c1', output: result }),
    item({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Fine.' }] }),
    ...more,
  ]
}

export function dshLog(result, more = []) {
  const toolResult = content => ({
    message: { role: 'user', content: [{ type: 'tool-result', toolCallId: 'c1', content: text(content) }] },
  })
  return [
    { type: 'session', version: 0, id: 's' },
    {
      type: 'user/message',
      seq: 0,
      surfaceOp: 'append',
      data: { role: 'user', source: { kind: 'user' }, content: text('Check it.') },
    },
    { type: 'text-chunks', seq0: 1, data: { texts: ['a', 'b'] } },
    {
      type: 'assistant/message',
      seq: 3,
      surfaceOp: 'append',
      data: {
        message: {
          role: 'assistant',
          content: [{ type: 'tool-call', id: 'c1', name: 'shell', arguments: '{"command":"check"}' }],
        },
      },
    },
    { type: 'tool/result', seq: 4, surfaceOp: 'append', data: toolResult(result) },
    {
      type: 'tool/result',
      seq: 5,
      surfaceOp: { op: 'replace', start: 4, end: 4 },
      sourceEventSeqs: [4],
      data: toolResult('pruned'),
    },
    {
      type: 'assistant/message',
      seq: 6,
      surfaceOp: 'append',
      data: { message: { role: 'assistant', content: text('Fine.') } },
    },
    ...more,
  ]
}

export function gptmeLog(result, call, fields = {}) {
  return [
    { role: 'user', content: 'Check it.', timestamp },
    { role: 'assistant', content: call, timestamp },
    { role: 'system', content: result, timestamp, ...fields },
    { role: 'assistant', content: 'Fine.', timestamp },
  ]
}

export function anthropicRequest(result) {
  const call = {
    role: 'assistant',
    content: [{ type: 'tool_use', id: 'c1', name: 'shell', input: { command: 'check' } }],
  }
  const reply = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: text(result) }] }
  return {
    model: 'claude-test',
    messages: [{ role: 'user', content: 'Check it.' }, call, reply, { role: 'assistant', content: 'Fine.' }],
  }
}

/** `more` are entries that follow the answer, whose id is `e4`. */
export function piLog(result, more = []) {
  const reply = { role: 'assistant', provider: 'openai', model: 'gpt-5.5' }
  const entries = [
    { type: 'model_change', provider: 'openai', modelId: 'gpt-5.5' },
    ...[
      { role: 'user', content: 'Check it.' },
      { ...reply, content: [{ type: 'toolCall', id: 'c1', name: 'shell', arguments: { command: 'check' } }] },
      { role: 'toolResult', toolCallId: 'c1', toolName: 'shell', content: text(result) },
      { ...reply, content: text('Fine.') },
    ].map(message => ({ type: 'message', message })),
    ...more,
  ]
  return [
    { type: 'session', version: 3, id: 's', timestamp, cwd: '/project' },
    ...entries.map((entry, nth) => ({ id: `e${nth}`, parentId: nth > 0 ? `e${nth - 1}` : null, timestamp, ...entry })),
  ]
}

/** `more` are `[info, parts]` that follow the answer, whose id is `m2`. */
export function opencodeMessages(result, more = []) {
  const reply = { role: 'assistant', providerID: 'openai', modelID: 'gpt-5.5' }
  const state = { status: 'completed', input: { command: 'check' }, output: result }
  return [
    [{ role: 'user' }, text('Check it.')],
    [reply, [{ type: 'step-start' }, { type: 'tool', callID: 'c1', tool: 'shell', state }]],
    [reply, text('Fine.')],
    ...more,
  ].map(([info, parts], nth) => ({ info: { id: `m${nth}`, time: { created: nth }, ...info }, parts }))
}
