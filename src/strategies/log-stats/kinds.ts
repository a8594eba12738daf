import { addTo, hashOf, routineKind, stepKind } from '../../core/kit.js'
import type { LogLine } from './lines.js'

/** A word with a digit or a slash in it, or a name such as `a::b` or `:app:jar`: the parts of a message that vary. */
const VARIABLE = /(?<![\w.@+~%/\\-])[\w.@+~%-]*?(?:[\d/\\]|::)(?:[\w.@+~%/\\-]|::)*|(?<= ):\w[\w:.-]*/g
const RUN_OF_VARIABLES = /\*(?:[\s:,*]*\*)?/g
/** So many messages that differ in one word only are one kind, with a name in that place. */
const VARIANTS_OF_ONE_KIND = 8
const MOST_WORDS = 30
const KIND_CHARS = 600

/** The indexes of each kind of message among `indexes`, in order. */
export function groupByKind(lines: readonly LogLine[], indexes: readonly number[]): number[][] {
  const byTemplate = new Map<string, number[]>()
  for (const index of indexes) addTo(byTemplate, templateOf(lines[index] as LogLine), index)
  return [...mergeVariants(mergeVariants(byTemplate)).values()]
}

/** Level and status open the template, where no merge can blur them. */
function templateOf({ text, timeless, level, status }: LogLine): string {
  const step = stepKind(text)
  const shape = step === undefined ? (routineKind(text) ?? shapeOf(timeless)) : `${step} ${outcomeOf(text, step)}`
  return `${level ?? ''}${status ?? ''}\0 ${shape.replace(/\s+/g, ' ').trim()}`
}

/** A message with `*` for the parts that vary. */
export function shapeOf(message: string): string {
  return message.slice(0, KIND_CHARS).replace(VARIABLE, '*').replace(RUN_OF_VARIABLES, '*')
}

/** A step says last how it went, in words that no list could foresee. */
function outcomeOf(text: string, step: string): string {
  const words = text
    .slice(text.indexOf(step) + step.length)
    .trim()
    .split(/\s+/)
  const last = words.length > 1 ? (words.at(-1) as string) : ''
  return /^(?:\.{3}|['"[])?([A-Za-z]+)['"\].!]?$|^([45]\d\d)$/.exec(last)?.[0] ?? '*'
}

function mergeVariants(byTemplate: Map<string, number[]>): Map<string, number[]> {
  const variants = new Map<string, string[]>()
  for (const [template, pattern] of likelyPatterns([...byTemplate.keys()])) addTo(variants, pattern, template)
  const merged = new Map<string, string>()
  for (const [pattern, templates] of variants) {
    if (templates.length < VARIANTS_OF_ONE_KIND || !saysSomething(pattern)) continue
    for (const template of templates) if (!merged.has(template)) merged.set(template, pattern)
  }
  if (merged.size === 0) return byTemplate
  const groups = new Map<string, number[]>()
  for (const [template, indexes] of byTemplate)
    for (const index of indexes) addTo(groups, merged.get(template) ?? template, index)
  for (const indexes of groups.values()) indexes.sort((a, b) => a - b)
  return groups
}

/**
 * Each template with each of its words in turn left open, but for patterns that too few templates can have. Those are
 * nearly all, and are only counted by their hashes, since as texts they would take many times the memory of the log.
 */
function* likelyPatterns(templates: readonly string[]): Generator<[template: string, pattern: string]> {
  if (templates.length < VARIANTS_OF_ONE_KIND) return
  const counts = new Uint8ClampedArray(templates.length * MOST_WORDS)
  const slotsOf = (words: readonly string[]): number[] => {
    if (words.length > MOST_WORDS) return []
    const hashes = words.map(hashOf)
    const all = hashes.reduce((sum, hash) => sum + hash, 0)
    return hashes.map((hash, position) => (all - hash + hashOf('*', position)) % counts.length)
  }
  for (const template of templates)
    for (const slot of slotsOf(template.split(' '))) counts[slot] = (counts[slot] as number) + 1
  for (const template of templates) {
    const words = template.split(' ')
    for (const [position, slot] of slotsOf(words).entries())
      if (position > 0 && (counts[slot] as number) >= VARIANTS_OF_ONE_KIND)
        yield [template, words.with(position, '*').join(' ')]
  }
}

/** With its one telling word left open, a pattern would join messages that have only their header in common. */
function saysSomething(pattern: string): boolean {
  const message = pattern.replace(/^.*(?:\0|\b[A-Z]{4,}\b|\]|\|)/, '').replace(/^ ?\S+:(?= )/, '')
  return /[A-Za-z]{2}|[\u4e00-\u9fff]/.test(message)
}
