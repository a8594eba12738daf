import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { RECALL_TOOL } from '../base/marker.js'

/** The arguments of `density_recall`. */
export interface RecallRequest {
  /** The marker, whole or just its `#density-…` name. */
  readonly marker: string
  /** Text to look for, in any case. */
  readonly query?: string | undefined
  /** A regular expression to look for, in any case. */
  readonly pattern?: string | undefined
  /** Lines to show on each side of a match. */
  readonly context?: number | undefined
  /** Answer with the number of matches alone. */
  readonly count?: boolean | undefined
  /** A line or a range, such as `120-160`, numbered as in an excerpt's gaps. */
  readonly lines?: string | undefined
  /** `tail` shows the end. The others start at `offset`. */
  readonly mode?: 'auto' | 'head' | 'tail' | 'range' | undefined
  /** The character at which to go on: the `nextCursor` of the page before. */
  readonly offset?: number | undefined
  /** The size of a page, from 256 to 8192. No page is longer than 8,000 characters. */
  readonly maxTokens?: number | undefined
}

/** A tool as model APIs declare it. */
export interface ToolDefinition {
  /** The name by which the model calls it. */
  readonly name: string
  /** What the model is told about it. */
  readonly description: string
  /** The JSON Schema of its arguments. */
  readonly parameters: Record<string, unknown>
}

const MODES = ['auto', 'head', 'tail', 'range'] as const

/** Declares `density_recall`. It is sent with every request, so every word of it costs. */
export function recallTool(locale: Locale = 'en'): ToolDefinition {
  const [text, integer] = [{ type: 'string' }, { type: 'integer' }]
  return {
    name: RECALL_TOOL,
    description: say(
      locale,
      'Get the original of a #density marker, or only some lines (4-9) or regex matches.',
      '取回 #density 标记的原文，可限定行（4-9）或正则',
    ),
    parameters: {
      type: 'object',
      properties: {
        marker: text,
        lines: text,
        query: text,
        pattern: text,
        context: integer,
        count: { type: 'boolean' },
        mode: text,
        offset: integer,
        maxTokens: integer,
      },
      required: ['marker'],
    },
  }
}

/** Hosts do not validate what a model passes: numbers come as strings, and unused arguments as null or "". */
export function readRequest(args: unknown, locale: Locale): RecallRequest {
  const given = (typeof args === 'object' && args !== null ? args : {}) as Record<string, unknown>
  const read = <T>(name: string, expected: string, convert: (value: string) => T | undefined): T | undefined => {
    const value = given[name]
    if (value === undefined || value === null || value === '') return undefined
    const converted = typeof value === 'object' && !Array.isArray(value) ? undefined : convert(String(value))
    if (converted !== undefined) return converted
    throw new InputError(say(locale, `"${name}" must be ${expected}.`, `参数 "${name}" 应为${expected}。`))
  }
  const text = (name: string): string | undefined => read(name, say(locale, 'text', '文本'), value => value)
  const whole = (name: string): number | undefined =>
    read(name, say(locale, 'a whole number, 0 or more', '非负整数'), value =>
      /^\d+$/.test(value) ? Number(value) : undefined,
    )
  return {
    marker: text('marker') ?? '',
    query: text('query'),
    pattern: text('pattern'),
    lines: text('lines'),
    context: whole('context'),
    offset: whole('offset'),
    maxTokens: whole('maxTokens'),
    count: read('count', 'true / false', value => (/^(?:true|false)$/i.test(value) ? /t/i.test(value) : undefined)),
    mode: read('mode', MODES.join(' / '), value => MODES.find(mode => mode === value)),
  }
}
