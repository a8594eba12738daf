import type { Language } from './words.js'

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

const withMinus = (text: string): string => text.replace('-', '−')

export const whole = (count: number): string => withMinus(count.toLocaleString('en'))

export const tokens = (count: number): string => withMinus(COMPACT.format(Math.round(count) || 0).replace('K', 'k'))

/** Says 100% only of all, and 0% only of nothing. */
export function share(ratio: number | null): string {
  if (ratio === null || !Number.isFinite(ratio)) return '–'
  const [sign, percent] = [ratio < 0 ? '−' : '', Math.abs(ratio) * 100]
  const rounded = Math.round(percent)
  if (percent === rounded || (rounded !== 0 && rounded !== 100)) return `${sign}${rounded}%`
  const finer = Math.round(percent * 10) / 10
  return `${sign}${finer === rounded ? rounded + (percent < rounded ? -0.1 : 0.1) : finer}%`
}

export function dollars(amount: number): string {
  const size = Math.abs(amount)
  const digits = size > 0 && size < 0.01 ? { maximumSignificantDigits: 2 } : {}
  return withMinus((amount || 0).toLocaleString('en', { style: 'currency', currency: 'USD', ...digits }))
}

export function moment(at: number, language: Language): string {
  return new Date(at).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' })
}

export const timeOfDay = (at: number): string => new Date(at).toLocaleTimeString('en-GB')
