import { inputError } from '../base/errors.js'
import type { Words } from '../base/locale.js'
import type { OptionSchemas } from '../base/options.js'
import { POLICY_LEVELS } from '../contract/settings.js'
import type { Sink } from '../contract/sink.js'
import type { Strategy } from '../contract/strategies/strategy.js'
import type { Parts } from './schema.js'

export const METHODS: Record<string, string> = { entry: 'propose', history: 'refine', anchors: 'extract' }
const SERVICES = ['clock', 'tokens', 'model']
const PART_NAME = /^[a-z][\w-]{0,63}$/i

/** Parts are often plain JavaScript, which no compiler has checked. @throws InputError that names the part and its fault. */
export function checkParts(parts: Parts): Parts {
  check({ en: 'strategy', zh: '策略' }, 'strategies', parts.strategies, strategyFault)
  check(
    { en: 'sink', zh: ' sink ' },
    'sinks',
    parts.sinks,
    (sink: Sink) => typeof sink.write !== 'function' && { en: 'it has no function "write"', zh: '它没有 "write" 函数' },
  )
  return parts
}

function check<Part extends Strategy | Sink>(
  kind: Words,
  kinds: string,
  parts: readonly Part[],
  faultOf: (part: Part) => Words | false,
): void {
  const names = new Set<string>()
  for (const part of parts) {
    if (typeof part?.name !== 'string' || !PART_NAME.test(part.name))
      throw inputError({
        en: `a ${kind.en} needs a "name" of letters, digits and hyphens, not ${JSON.stringify(part?.name)}`,
        zh: `每个${kind.zh}都需要由字母、数字和连字符组成的 "name"，现在是 ${JSON.stringify(part?.name)}`,
      })
    if (names.has(part.name))
      throw inputError({ en: `two ${kinds} are named "${part.name}"`, zh: `有两个${kind.zh}都叫 "${part.name}"` })
    names.add(part.name)
    const fault = faultOf(part) || optionFault(part.options)
    if (fault)
      throw inputError({
        en: `the ${kind.en} "${part.name}" is not valid: ${fault.en}`,
        zh: `名为 "${part.name}" 的${kind.zh}无效：${fault.zh}`,
      })
  }
}

function strategyFault(strategy: Strategy): Words | false {
  const { phase, priority, policy = 'quality', needs = [] } = strategy
  const method = Object.hasOwn(METHODS, phase) ? METHODS[phase] : undefined
  if (!method)
    return {
      en: `its "phase" must be one of ${Object.keys(METHODS).join(', ')}`,
      zh: `它的 "phase" 应为 ${Object.keys(METHODS).join('、')} 之一`,
    }
  if (typeof Reflect.get(strategy, method) !== 'function')
    return {
      en: `in the phase "${phase}" it needs a function "${method}"`,
      zh: `在 "${phase}" 阶段，它需要 "${method}" 函数`,
    }
  if (!Number.isFinite(priority)) return { en: 'its "priority" must be a number', zh: '它的 "priority" 应为数字' }
  if (!POLICY_LEVELS.includes(policy))
    return {
      en: `its "policy" must be one of ${POLICY_LEVELS.join(', ')}`,
      zh: `它的 "policy" 应为 ${POLICY_LEVELS.join('、')} 之一`,
    }
  const isKnown = Array.isArray(needs) && needs.every(name => SERVICES.includes(name))
  return (
    !isKnown && {
      en: `its "needs" must be a list of ${SERVICES.join(', ')}`,
      zh: `它的 "needs" 应为列表，各项取自 ${SERVICES.join('、')}`,
    }
  )
}

function optionFault(options: OptionSchemas = {}): Words | false {
  const bare = Object.entries(options).find(([, schema]) => schema?.default === undefined)
  return (
    bare !== undefined && {
      en: `its option "${bare[0]}" must be a schema with a "default"`,
      zh: `它的选项 "${bare[0]}" 应为带 "default" 的 schema`,
    }
  )
}
