import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import type { RecallRequest } from '../contract/tools.js'

const MODES = ['auto', 'head', 'tail', 'range'] as const

/** Whether a call asks for a search of everything, and not for one original. */
export function asksForAll(args: unknown): boolean {
  return /^\s*(?:#?density-|#)?all\s*$/i.test(String((args as Partial<RecallRequest> | null | undefined)?.marker))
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
