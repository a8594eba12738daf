import type { TokenCounter } from '../services.js'

/** The o200k tokenizer, for reports. Its vocabulary takes about half a second to load, so decisions never wait for it. */
export async function loadExactCounter(): Promise<TokenCounter> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base')
  const options = { disallowedSpecial: new Set<string>() }
  // Merging is quadratic in the length of an unbroken run, so very long runs are counted in slices.
  const slices = (text: string): string[] =>
    text.replace(/\p{L}{4000}|[^\p{L}\p{N}]{4000}/gu, '$&\uffff').split('\uffff')
  return { count: text => slices(text).reduce((sum, slice) => sum + countTokens(slice, options), 0) }
}
