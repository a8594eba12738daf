import type { Locale, Words } from '../base/locale.js'
import type { Off, SessionStatus } from './status.js'

const FEATURES = {
  rewrites: { en: 'entry rewrites', zh: '结果改写' },
  recall: { en: 'recall', zh: '取回' },
  edits: { en: 'history edits', zh: '裁剪旧结果' },
  guard: { en: 'guard', zh: '前提守卫' },
} as const satisfies Record<string, Words>

interface LimitWords {
  /** The features that it switches off, or the name of the part of one. */
  readonly stops: readonly (keyof typeof FEATURES)[] | Words
  /** The user's own settings ask for it. */
  readonly chosen?: true
  readonly en: readonly [cause: string, cure: string]
  readonly zh: readonly [cause: string, cure: string]
}

const LIMITS = {
  measuring: {
    stops: ['rewrites', 'recall', 'edits'],
    chosen: true,
    en: ['the policy only measures', 'Set `mode: balanced` and `write: true`, or `extends: recommended`.'],
    zh: ['策略只做测量', '请设置 `mode: balanced` 和 `write: true`，或 `extends: recommended`。'],
  },
  'safe-mode': {
    stops: ['edits'],
    chosen: true,
    en: ['the mode is `safe`', 'Set `mode: balanced`.'],
    zh: ['当前模式是 `safe`', '请设置 `mode: balanced`。'],
  },
  'no-recall': {
    stops: ['recall', 'edits'],
    en: [
      'the model has no density_recall tool, so only lossless rewrites happen',
      'Give the agent that tool, with no rule that denies it or asks first. `density-guard run` adds it, and the proxy serves it over MCP at /density/mcp.',
    ],
    zh: [
      '模型没有 density_recall 工具，因此只做无损改写',
      '请把这个工具交给 agent，且不要用规则禁止它或要求确认。`density-guard run` 会自动完成；代理也在 /density/mcp 以 MCP 提供它。',
    ],
  },
  'signed-thinking': {
    stops: ['edits'],
    en: ['this model signs its thinking', 'To prune too, start a session with a model that does not.'],
    zh: ['该模型会对思考内容签名', '如需裁剪，请用不签名的模型开始新会话。'],
  },
  'plugin-only': {
    stops: ['edits'],
    en: [
      'this host lets no plugin change what was sent',
      'To prune too, start it with `density-guard run`, on a model that does not sign its thinking.',
    ],
    zh: [
      '该宿主不允许插件改动已发送的内容',
      '如需裁剪，请用 `density-guard run` 启动它，并选用不对思考内容签名的模型。',
    ],
  },
  'server-history': {
    stops: ['edits'],
    en: ['the provider holds the history', 'Have the client send its whole history with each request.'],
    zh: ['历史保存在模型服务一方', '请让客户端在每次请求中发送完整的历史。'],
  },
  'unknown-calls': {
    stops: ['rewrites', 'edits'],
    en: [
      'the provider holds the history, so results come without their calls',
      "Have the client send its whole history. For Anthropic's SDK, that is `thread: false`.",
    ],
    zh: [
      '历史保存在模型服务一方，结果到达时看不到对应的调用',
      '请让客户端发送完整的历史；Anthropic 的 SDK 需设置 `thread: false`。',
    ],
  },
  'unknown-format': {
    stops: ['edits'],
    en: [
      'this host writes its log in a format that was never tested',
      'Update density-guard. `density-guard doctor` names the versions that were tested.',
    ],
    zh: ['该宿主的日志格式未经测试', '请更新 density-guard。`density-guard doctor` 会列出测试过的版本。'],
  },
  'no-window': {
    stops: { en: 'pruning ahead of a compaction', zh: '压缩前的提前裁剪' },
    en: [
      "the model's window is not known",
      'Give it as `--context-window` to `run` or the proxy, or as `contextWindow` in code.',
    ],
    zh: ['不知道模型的窗口大小', '请给 `run` 或代理传入 `--context-window`，或在代码中给出 `contextWindow`。'],
  },
  'no-model': {
    stops: { en: 'summaries', zh: '摘要' },
    en: ['this host lends no model', 'Name one under `model` in strategies.yml.'],
    zh: ['该宿主不提供模型', '请在 strategies.yml 的 `model` 下指定一个。'],
  },
  'results-only': {
    stops: ['edits', 'guard'],
    en: [
      'only tool results were handed in',
      'That is normal for `compress`. In an agent, its plugin or `density-guard run` does these too.',
    ],
    zh: [
      '只收到了工具结果',
      '使用 `compress` 时这是正常的。在 agent 里，插件或 `density-guard run` 才会提供这些功能。',
    ],
  },
  'guard-off': {
    stops: ['guard'],
    chosen: true,
    en: ['the policy does not let it speak', 'Set `guard: warn`.'],
    zh: ['配置不允许它发出提示', '请设置 `guard: warn`。'],
  },
  'unseen-compactions': {
    stops: ['guard'],
    en: [
      'a compaction cannot be told from a new session',
      'Have the client send its whole history, and name the session in the header x-density-session.',
    ],
    zh: ['无法把压缩与新会话区分开', '请让客户端发送完整的历史，并在请求头 x-density-session 中给出会话名。'],
  },
} as const satisfies Record<string, LimitWords>

/** Why something is off in a request. Events hold these names, and later releases may add more. */
export type Limit = keyof typeof LIMITS

const wordsOf = (limits: readonly string[]): LimitWords[] =>
  limits.flatMap(limit => (Object.hasOwn(LIMITS, limit) ? LIMITS[limit as Limit] : []))

const listed = (names: readonly string[], locale: Locale): string => names.join(locale === 'zh' ? '、' : ', ')

function offBy(words: LimitWords, locale: Locale): Off {
  const [{ stops }, [cause, cure]] = [words, words[locale]]
  const names = 'en' in stops ? [stops[locale]] : stops.map(feature => FEATURES[feature][locale])
  return { what: listed(names, locale), cause, cure }
}

export function onAndOff(limits: readonly string[], locale: Locale): Pick<SessionStatus, 'on' | 'off'> {
  const all = wordsOf(limits)
  const stopped = new Set<string>(all.flatMap(({ stops }) => ('en' in stops ? [] : stops)))
  return {
    on: Object.entries(FEATURES).flatMap(([feature, words]) => (stopped.has(feature) ? [] : words[locale])),
    off: all.map(words => offBy(words, locale)),
  }
}

export function describeOn(on: readonly string[], locale: Locale): string {
  return locale === 'zh' ? `已启用：${listed(on, locale) || '无'}` : `on: ${listed(on, locale) || 'nothing'}`
}

export function causeOf({ what, cause }: Off, locale: Locale): string {
  return locale === 'zh' ? `${what}未启用：${cause}` : `${what} off: ${cause}`
}

export function describeOff(off: Off, locale: Locale): string {
  return causeOf(off, locale) + (locale === 'zh' ? '。' : '. ') + off.cure
}

/** What is on, and then a line for each thing that is off. */
export function statusLines({ on, off }: Pick<SessionStatus, 'on' | 'off'>, locale: Locale): string[] {
  return [describeOn(on, locale), ...off.map(one => describeOff(one, locale))]
}

/** The limits worth a warning that nobody asked for: those that the user's own settings do not explain. */
export function warningsOf(limits: readonly string[] | undefined, locale: Locale): string[] {
  return wordsOf(limits ?? [])
    .filter(({ chosen }) => !chosen)
    .map(words => describeOff(offBy(words, locale), locale))
}
