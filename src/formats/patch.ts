import type { Wire } from './wire.js'
import { isTextPart } from './wire.js'

/** A change to a JSON value that names only the places which differ, so that all else can keep its identity, or its bytes. */
export type Patch =
  | { readonly value: unknown }
  | { readonly fields: Readonly<Record<string, Patch>> }
  | { readonly elements: readonly Element[] }

/** An element of a patched list: the old one at `index`, as it is or patched, or a new one. */
export type Element = { readonly index: number; readonly patch?: Patch } | { readonly value: unknown }

export function patched(old: unknown, patch: Patch): unknown {
  if ('value' in patch) return patch.value
  if ('elements' in patch) return patch.elements.map(element => elementOf(old as readonly unknown[], element))
  const copy: Record<string, unknown> = { ...(old as Wire) }
  for (const key of Object.keys(patch.fields)) copy[key] = patched(copy[key], patch.fields[key] as Patch)
  return copy
}

export function elementOf(list: readonly unknown[], element: Element): unknown {
  if ('value' in element) return element.value
  return element.patch ? patched(list[element.index], element.patch) : list[element.index]
}

/** Gives a content field other text, in its own shape. Text parts become one, which keeps their fields; other parts stay. */
export function textPatch(content: unknown, text: string): Patch {
  if (!Array.isArray(content)) return { value: text }
  const first = content.findIndex(isTextPart)
  const others = content.flatMap((part: unknown, index) => (index === first || !isTextPart(part) ? [{ index }] : []))
  if (first === -1) return { elements: [{ value: { type: 'text', text } }, ...others] }
  const merged = [...content.filter(isTextPart).flatMap(part => Object.entries(part)), ['text', text] as const]
  const differing = [...new Map(merged)].filter(([key, value]) => value !== content[first][key])
  const patch = { fields: Object.fromEntries(differing.map(([key, value]) => [key, { value }])) }
  return { elements: others.map(element => (element.index === first ? { index: first, patch } : element)) }
}

export function withText(content: unknown, text: string): unknown {
  return patched(content, textPatch(content, text))
}

/** Gives a call other arguments, whether it holds them as JSON text or as a value. Of a value only the strings that differ change. */
export function argumentsPatch(old: unknown, args: string): Patch {
  return typeof old === 'string' ? { value: args } : (differences(old, JSON.parse(args)) ?? { fields: {} })
}

function differences(old: unknown, now: unknown): Patch | undefined {
  if (typeof old !== 'object' || old === null)
    return typeof old === 'string' && old !== now ? { value: now } : undefined
  const inner = Object.entries(old).map(([key, value]) => [key, differences(value, (now as Wire)[key])] as const)
  if (inner.every(([, patch]) => !patch)) return undefined
  if (Array.isArray(old)) return { elements: inner.map(([, patch], index) => (patch ? { index, patch } : { index })) }
  return { fields: Object.fromEntries(inner.flatMap(([key, patch]) => (patch ? [[key, patch]] : []))) }
}

/** Gives the calls among a list's elements their new arguments, in order. */
export function callsPatch(
  list: readonly unknown[],
  isCall: (element: unknown) => element is Wire,
  calls: readonly string[],
  patchOf: (call: Wire, args: string) => Patch,
): Patch {
  const next = calls.values()
  return {
    elements: list.map((call, index) =>
      isCall(call) ? { index, patch: patchOf(call, next.next().value as string) } : { index },
    ),
  }
}
