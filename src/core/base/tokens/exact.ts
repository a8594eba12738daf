import type { TokenCounter } from './counter.js'

const LONGEST_RUN = 4000
const SLICE = new RegExp(`.{${LONGEST_RUN}}`, 'gsuy')

/** The o200k tokenizer, for reports. Its vocabulary takes about half a second to load, so decisions never wait for it. */
export async function loadExactCounter(): Promise<TokenCounter> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base')
  const options = { disallowedSpecial: new Set<string>() }
  // Merging is quadratic in the length of an unbroken run, so very long runs are counted in slices.
  const slices = (text: string): string[] =>
    text.length < LONGEST_RUN
      ? [text]
      : text
          .replace(/\p{L}+|[^\p{L}\p{N}]+/gu, run => (run.length < LONGEST_RUN ? run : run.replace(SLICE, '$&\uffff')))
          .split('\uffff')
  return { count: text => slices(text).reduce((sum, slice) => sum + countTokens(slice, options), 0) }
}
