import type { Usage, UsageReport } from '../../core/contract/events/history.js'
import { fieldsOf, objectsIn } from '../wire.js'
import { reportedTtl } from './cache-ttl.js'

/** Reads a `usage` object of Chat Completions, Responses, Anthropic, DeepSeek, gptme or the AI SDK. Nothing for one without a count. */
export function readUsage(usage: unknown): UsageReport | undefined {
  const whole = readCounts(usage)
  const passes = objectsIn(fieldsOf(usage).iterations)
  if (!whole || passes.length === 0) return whole
  // Anthropic's own figures sum the model's passes, and leave out those of a compaction.
  const all = [whole, ...passes.flatMap(pass => (pass.type === 'compaction' && readCounts(pass)) || [])]
  const sum = (kind: keyof Usage): number => all.reduce((total, counts) => total + counts[kind], 0)
  const last = readCounts(passes.findLast(({ type }) => type === 'message' || type === 'fallback_message')) ?? whole
  return {
    ...whole,
    input: sum('input'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
    output: sum('output'),
    ...(last.input !== sum('input') && { context: last.input }),
  }
}

function readCounts(usage: unknown): UsageReport | undefined {
  const fields = fieldsOf(usage)
  const details = fieldsOf(fields.prompt_tokens_details ?? fields.input_tokens_details ?? fields.inputTokenDetails)
  const count = (...values: unknown[]): number | undefined =>
    values.find((value): value is number => Number.isFinite(value) && (value as number) >= 0)
  const stated = count(fields.prompt_tokens, fields.input_tokens, fields.inputTokens)
  if (stated === undefined) return undefined
  const read = count(fields.cache_read_input_tokens, fields.cache_read_tokens)
  const written = count(fields.cache_creation_input_tokens, fields.cache_creation_tokens)
  // Anthropic and gptme leave cached tokens out of their input count.
  const input = 'prompt_tokens' in fields ? stated : stated + (read ?? 0) + (written ?? 0)
  return {
    input,
    cacheRead: count(read, details.cached_tokens, details.cacheReadTokens, fields.prompt_cache_hit_tokens) ?? 0,
    cacheWrite: count(written, details.cache_write_tokens, details.cacheWriteTokens) ?? 0,
    output: count(fields.completion_tokens, fields.output_tokens, fields.outputTokens) ?? 0,
    ...reportedTtl(usage),
  }
}
