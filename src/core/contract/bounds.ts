import type { Policy } from './policy.js'

export const BOUND_KEYS = ['maxArchiveDays', 'maxArchiveMb', 'liveHours'] as const

export type Bounds = Pick<Policy, (typeof BOUND_KEYS)[number]>

export function isBounded({ maxArchiveDays, maxArchiveMb }: Bounds): boolean {
  return maxArchiveDays !== undefined || maxArchiveMb !== undefined
}
