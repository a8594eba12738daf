import { parseArgs } from 'node:util'
import { localeHere } from '../config/user-locale.js'
import type { Locale } from '../core/base/locale.js'

const OPTIONS = {
  locale: { type: 'string' },
  config: { type: 'string' },
  set: { type: 'string', multiple: true },
} as const

/** The language that this command line asks for. It reads the flags itself, since they may be too wrong to parse. */
export function commandLocale(): Promise<Locale> {
  const {
    locale,
    config,
    set = [],
  } = parseArgs({ args: process.argv.slice(2), options: OPTIONS, strict: false }).values
  const assigned = set.flatMap(text => /^locale=(.+)/.exec(String(text))?.[1] ?? []).at(-1)
  return localeHere(locale ?? assigned, typeof config === 'string' ? config : undefined)
}
