import { expect, test } from 'vitest'
import { bindingOf } from '../../src/formats/dsh/binding.js'
import { withoutMigrated } from '../../src/formats/dsh/log-files.js'

const reply = (model, api, block) => ({
  role: 'assistant',
  source: { kind: 'model', model, replayState: { response: { api }, blocks: [{ type: 'reasoning', ...block }] } },
})
const SIGNED = { thinkingSignature: 'c2lnbmVk' }

test.each([
  ['a Claude that checks', reply('claude-opus-5-5', 'anthropic-messages', SIGNED), 'now'],
  ['the same on Bedrock', reply('us.anthropic.claude-opus-5-5', 'bedrock-converse-stream', SIGNED), 'now'],
  ["a gateway's own name", reply('big', 'anthropic-messages', SIGNED), 'now'],
  ['a Claude that does not check', reply('claude-sonnet-4-5', 'anthropic-messages', SIGNED), undefined],
  ['unsigned thinking', reply('claude-opus-5-5', 'anthropic-messages', { thinkingSignature: '' }), undefined],
  ["OpenAI's reasoning item", reply('gpt-5', 'openai-responses', SIGNED), undefined],
  ["DeepSeek's signature", reply('deepseek-flash', undefined, { signature: 'c2lnbmVk' }), undefined],
])('whether a reply binds the history goes by its own model, and not the next: %s', (_, message, binding) => {
  expect(bindingOf([message], 'deepseek-flash')).toBe(binding)
})

test('of the logs of one DSH session only the newest is read, and other files stay', () => {
  const kept = ['a/session.v10.jsonl.zstd', 'a/notes.jsonl', 'b/session.jsonl.zstd', 'c\\session.v4.jsonl']
  const old = ['a/session.jsonl.zstd', 'a/session.v4.jsonl.zstd', 'c\\session.v3.jsonl']
  expect(withoutMigrated([...old, ...kept])).toEqual(kept)
})
