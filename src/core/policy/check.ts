import { inputError } from '../base/errors.js'
import { inBoth } from '../base/locale.js'
import type { Locate, Rule, Settings } from '../contract/settings.js'
import { POLICY_LEVELS } from '../contract/settings.js'
import type { Strategy } from '../contract/strategies/strategy.js'
import { type Problem, problemOf } from './problem.js'
import type { Parts, Schema } from './schema.js'
import { KEY_SCHEMAS, policySchema } from './schema.js'

/** @throws InputError that lists every unknown key, wrong value and contradiction with its place. */
export async function checkSettings(given: unknown, parts: Parts, locate: Locate): Promise<Settings> {
  const settings = withoutBlanks(given ?? {})
  const problems = isPlainlyValid(settings) ? [] : await schemaProblems(settings, parts)
  if (problems.length === 0) problems.push(...contradictions(settings as Settings, parts.strategies))
  problems.sort((a, b) => locate(a.path).localeCompare(locate(b.path), 'en', { numeric: true }))
  if (problems.length > 0)
    throw inputError(
      inBoth(locale => problems.map(({ path, cause }) => `${locate(path)}: ${cause[locale]}`).join('\n')),
    )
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
    problems.push({
      path: ['prices'],
      cause: {
        en: '"prices.cached" is higher than "prices.uncached"',
        zh: '"prices.cached" 比 "prices.uncached" 还高',
      },
    })
  }
  if (surface !== undefined && chosen['turn-cards']?.enabled === !surface) {
    problems.push({
      path: ['surface'],
      cause: {
        en: '"surface" and "strategies.turn-cards.enabled" say opposite things',
        zh: '"surface" 与 "strategies.turn-cards.enabled" 互相矛盾',
      },
    })
  }
  return problems
}

function ruleProblems(
  { tools, models, strategies: chosen = {} }: Rule,
  path: string[],
  strategies: readonly Strategy[],
): Problem[] {
  if (!tools && !models)
    return [{ path, cause: { en: 'a rule needs "tools" or "models"', zh: '每条规则都需要 "tools" 或 "models"' } }]
  return Object.entries(chosen).flatMap(([name, settings]): Problem[] => {
    const place = [...path, 'strategies', name]
    const foreign = ['module', 'tools'].find(key => key in settings)
    if (foreign)
      return [
        {
          path: [...place, foreign],
          cause: {
            en: `"${foreign}" belongs under "strategies", not in a rule`,
            zh: `"${foreign}" 应写在顶层的 "strategies" 下，不能写在规则里`,
          },
        },
      ]
    const readsAll = strategies.find(strategy => strategy.name === name)?.phase === 'anchors'
    return tools && readsAll
      ? [
          {
            path: place,
            cause: {
              en: `"${name}" reads the whole conversation, so no rule by tool applies to it`,
              zh: `"${name}" 读的是整段对话，按工具区分的规则对它不起作用`,
            },
          },
        ]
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
      cause: {
        en: `"${name}" is enabled but never runs under "policy: ${level}"; set "policy: ${needed}" beside it`,
        zh: `"${name}" 已启用，但在 "policy: ${level}" 下不会运行；请同时设置 "policy: ${needed}"`,
      },
    }))
}
