import type { Settings } from '../core/contract/settings.js'

/** Values by the dotted path of their key in the policy. */
export type Changes = Readonly<Record<string, unknown>>

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export function settingsWith(changes: Changes, base: Settings = {}): Settings {
  const set = (node: unknown, [key, ...rest]: readonly string[], value: unknown): unknown => {
    const map = isMap(node) ? node : {}
    return key === undefined ? value : { ...map, [key]: set(map[key], rest, value) }
  }
  return Object.entries(changes).reduce<unknown>(
    (node, [key, value]) => set(node, key.split('.'), value),
    base,
  ) as Settings
}

/** Each value that is given, with its path. */
export function leavesOf(node: unknown, path: readonly string[] = []): { path: readonly string[]; value: unknown }[] {
  if (!isMap(node)) return node === undefined ? [] : [{ path, value: node }]
  return Object.entries(node).flatMap(([key, value]) => leavesOf(value, [...path, key]))
}
