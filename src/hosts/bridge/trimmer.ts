import type { Settings } from '../../core/contract/settings.js'
import { fieldsOf } from '../../formats/wire.js'

/** The keys of gptme's `[plugin.tooloutput_trimmer]` that mean the same here. The policy's schema checks their values. */
export function trimmerSettings(table: unknown, env: NodeJS.ProcessEnv): Settings {
  const { recent_turns: keep, preview_chars: previewChars, summarize, summarize_window: window } = fieldsOf(table)
  // As in the trimmer, the variable wins over the key.
  const enabled = env.GPTME_SUMMARIZE_TOOL_OUTPUTS ? undefined : (summarize as boolean | undefined)
  const given = (fields: Record<string, unknown>): Record<string, unknown> =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
  const strategies = {
    pruner: { options: given({ keep, previewChars, timing: enabled === true ? 'sliding' : undefined }) },
    summarizer: { ...given({ enabled }), options: given({ window }) },
  }
  return [keep, previewChars, enabled, window].every(value => value === undefined) ? {} : { strategies }
}

export function rawCommandsOf(table: unknown): string[] {
  return [fieldsOf(table).raw_tool_prefixes]
    .flat()
    .filter((prefix): prefix is string => typeof prefix === 'string' && prefix !== '')
}
