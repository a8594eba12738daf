import type { ErrorObject } from 'ajv'
import { InputError } from '../base/errors.js'
import { nearest } from '../base/nearest.js'
import type { Locate, Rule, Settings } from '../contract/settings.js'
import { POLICY_LEVELS } from '../contract/settings.js'
import type { Strategy } from '../contract/strategies/strategy.js'
import type { Parts, Schema } from './schema.js'
import { KEY_SCHEMAS, policySchema } from './schema.js'

interface Problem {
  readonly path: readonly string[]
  readonly cause: string
}

const TYPE_NAMES: Record<string, string> = {
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  string: 'text',
  array: 'a list, such as [a, b]',
  object: 'a set of `key: value` lines',
}

/** @throws InputError that lists every unknown key, wrong value and contradiction with its place. */
export async function checkSettings(given: unknown, parts: Parts, locate: Locate): Promise<Settings> {
  const settings = withoutBlanks(given ?? {})
  const problems = isPlainlyValid(settings) ? [] : await schemaProblems(settings, parts)
  if (problems.length === 0) problems.push(...contradictions(settings as Settings, parts.strategies))
  if (problems.length > 0)
    throw new InputError(problems.map(({ path, cause }) => `${locate(path)}: ${cause}`).join('\n'))
  return settings as Settings
}

/** A key with nothing after it, as is left when its lines are commented out, is no setting. */
function withoutBlanks(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(withoutBlanks)
  const filled = Object.entries(value).filter(([, member]) => member !== null && member !== undefined)
  return Object.fromEntries(filled.map(([key, member]) => [key, withoutBlanks(member)]))
}

/** Most settings only pick from lists. Compiling the schema for those would double a command's start-up time. */
function isPlainlyValid(settings: unknown): boolean {
  if (typeof settings !== 'object' || Array.isArray(settings)) return false
  return Object.entries(settings as object).every(([key, value]) => {
    const schema = (KEY_SCHEMAS as Record<string, Schema | undefined>)[key]
    if (schema?.exclusiveMinimum === 0) return typeof value === 'number' && value > 0
    if (schema?.minimum === 1 && !schema.maximum) return Number.isInteger(value) && value >= 1
    return schema?.type === 'boolean'
      ? typeof value === 'boolean'
      : ((schema?.else as Schema | undefined) ?? schema)?.enum?.includes(value as string)
  })
}

async function schemaProblems(settings: unknown, parts: Parts): Promise<Problem[]> {
  const { default: ajv } = await import('ajv')
  const validator = new ajv.Ajv({ allErrors: true, verbose: true, validateSchema: false, strict: false, logger: false })
  const validate = validator.compile(policySchema(parts))
  const problems = validate(settings)
    ? []
    : (validate.errors ?? []).filter(error => error.keyword !== 'if').map(problemOf)
  return [...new Map(problems.map(problem => [problem.path.join('/'), problem])).values()]
}

function problemOf({ instancePath, keyword, params, message, parentSchema, data }: ErrorObject): Problem {
  const path = instancePath
    .split('/')
    .slice(1)
    .map(key => key.replaceAll('~1', '/').replaceAll('~0', '~'))
  const name = path.length > 0 ? `"${path.join('.')}"` : 'the policy'
  const schema = parentSchema as Schema
  if (keyword === 'additionalProperties') {
    const key = String(params.additionalProperty)
    if (Object.hasOwn(schema.properties?.options?.properties ?? {}, key))
      return { path: [...path, key], cause: `"${key}" is an option, and belongs under "options" in ${name}` }
    const meant = nearest(key, Object.keys(schema.properties ?? {}))
    const isPart = path.length === 1 && (path[0] === 'strategies' || path[0] === 'sinks')
    const own = isPart && 'one of your own needs "module"'
    const advice =
      [meant && `the nearest valid name is "${meant}"`, own].filter(Boolean).join(', and ') || 'it takes none'
    return { path: [...path, key], cause: `unknown key "${key}" in ${name}; ${advice}` }
  }
  if (keyword === 'required') return { path, cause: `${name} needs "${params.missingProperty}"` }
  if (keyword === 'pattern') return { path, cause: `${name} must match ${params.pattern}` }
  const found = JSON.stringify(data)
  if (schema.enum) {
    const advice = `the nearest is "${nearest(String(data), schema.enum.map(String))}"`
    return { path, cause: `${name} must be one of ${schema.enum.join(', ')}, not ${found}; ${advice}` }
  }
  const expected = keyword === 'type' ? TYPE_NAMES[String(params.type)] : undefined
  return { path, cause: `${name} ${expected ? `must be ${expected}` : message}, not ${found}` }
}

function contradictions(settings: Settings, strategies: readonly Strategy[]): Problem[] {
  const { prices, surface, strategies: chosen = {} } = settings
  const problems = beyondThePolicy(chosen, ['strategies'], settings, strategies)
  for (const [index, rule] of (settings.rules ?? []).entries()) {
    const path = ['rules', String(index)]
    problems.push(
      ...ruleProblems(rule, path, strategies),
      ...beyondThePolicy(rule.strategies ?? {}, [...path, 'strategies'], settings, strategies),
    )
  }
  if (typeof prices === 'object' && prices.cached > prices.uncached) {
    problems.push({ path: ['prices'], cause: '"prices.cached" is higher than "prices.uncached"' })
  }
  if (surface !== undefined && chosen['turn-cards']?.enabled === !surface) {
    problems.push({ path: ['surface'], cause: '"surface" and "strategies.turn-cards.enabled" say opposite things' })
  }
  return problems
}

function ruleProblems(
  { tools, models, strategies: chosen = {} }: Rule,
  path: string[],
  strategies: readonly Strategy[],
): Problem[] {
  if (!tools && !models) return [{ path, cause: 'a rule needs "tools" or "models"' }]
  return Object.entries(chosen).flatMap(([name, settings]): Problem[] => {
    const place = [...path, 'strategies', name]
    const foreign = ['module', 'tools'].find(key => key in settings)
    if (foreign) return [{ path: [...place, foreign], cause: `"${foreign}" belongs under "strategies", not in a rule` }]
    const readsAll = strategies.find(strategy => strategy.name === name)?.phase === 'anchors'
    return tools && readsAll
      ? [{ path: place, cause: `"${name}" reads the whole conversation, so no rule by tool applies to it` }]
      : []
  })
}

function beyondThePolicy(
  chosen: NonNullable<Rule['strategies']>,
  path: readonly string[],
  { policy }: Settings,
  strategies: readonly Strategy[],
): Problem[] {
  const level = policy ?? 'quality'
  return strategies
    .filter(({ name, policy: needed = 'quality' }) => {
      return chosen[name]?.enabled === true && POLICY_LEVELS.indexOf(needed) > POLICY_LEVELS.indexOf(level)
    })
    .map(({ name, policy: needed = 'quality' }) => ({
      path: [...path, name, 'enabled'],
      cause: `"${name}" is enabled but never runs under "policy: ${level}"; set "policy: ${needed}" beside it`,
    }))
}
