// What a model's name tells, in the spellings of the providers, their clouds and gateways.

/** `claude-opus-5-5-20261001`, `anthropic/claude-opus-5.5` and the like. Nothing for Claude 3 or another model. */
export function claudeModel(name: string): { family: string; version: number } | undefined {
  const [, family, major, minor = 0] =
    /\b(opus|sonnet|haiku|fable|mythos)-(\d{1,2})(?:[-.](\d))?(?!\d)/.exec(name.toLowerCase()) ?? []
  return family ? { family, version: Number(`${major}.${minor}`) } : undefined
}

/** The version of an OpenAI model. The o-series counts as 4. */
export function gptVersion(name: string): number | undefined {
  const [, version] = /\bgpt-(\d(?:\.\d)?)(?!\d)/i.exec(name) ?? []
  return version ? Number(version) : isOSeries(name) ? 4 : undefined
}

export function isOSeries(name: string): boolean {
  return /(?:^|\/)o[1-9](?:-|$)/i.test(name)
}

/** DeepSeek answers to Claude's names too, so it counts wherever it is named. */
export function isDeepSeek({
  provider,
  model,
  servedBy,
}: Partial<Record<'provider' | 'model' | 'servedBy', string | undefined>>): boolean {
  return /deepseek/i.test(`${provider} ${model} ${servedBy}`)
}

/** Who answers at a base URL, if that matters and a model's name may hide it. */
export function servedAt(url: string | undefined): { servedBy?: string } {
  const host = url !== undefined && URL.canParse(url) ? new URL(url).hostname : ''
  return /(?:^|\.)deepseek\.com$/.test(host) ? { servedBy: 'deepseek' } : {}
}

/** Reasoning counts against a reply's limit, so a model that cannot do without it gets so many tokens more. */
export const REASONING_TOKENS = 4000
