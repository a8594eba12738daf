import { InputError } from '../base/errors.js'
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
  check('strategy', 'strategies', parts.strategies, strategyFault)
  check('sink', 'sinks', parts.sinks, (sink: Sink) => typeof sink.write !== 'function' && 'it has no function "write"')
  return parts
}

function check<Part extends Strategy | Sink>(
  kind: string,
  kinds: string,
  parts: readonly Part[],
  faultOf: (part: Part) => string | false,
): void {
  const names = new Set<string>()
  for (const part of parts) {
    if (typeof part?.name !== 'string' || !PART_NAME.test(part.name))
      throw new InputError(`a ${kind} needs a "name" of letters, digits and hyphens, not ${JSON.stringify(part?.name)}`)
    if (names.has(part.name)) throw new InputError(`two ${kinds} are named "${part.name}"`)
    names.add(part.name)
    const fault = faultOf(part) || optionFault(part.options)
    if (fault) throw new InputError(`the ${kind} "${part.name}" is not valid: ${fault}`)
  }
}

function strategyFault(strategy: Strategy): string | false {
  const { phase, priority, policy = 'quality', needs = [] } = strategy
  const method = Object.hasOwn(METHODS, phase) ? METHODS[phase] : undefined
  if (!method) return `its "phase" must be one of ${Object.keys(METHODS).join(', ')}`
  if (typeof Reflect.get(strategy, method) !== 'function')
    return `in the phase "${phase}" it needs a function "${method}"`
  if (!Number.isFinite(priority)) return 'its "priority" must be a number'
  if (!POLICY_LEVELS.includes(policy)) return `its "policy" must be one of ${POLICY_LEVELS.join(', ')}`
  const isKnown = Array.isArray(needs) && needs.every(name => SERVICES.includes(name))
  return !isKnown && `its "needs" must be a list of ${SERVICES.join(', ')}`
}

function optionFault(options: OptionSchemas = {}): string | false {
  const bare = Object.entries(options).find(([, schema]) => schema?.default === undefined)
  return bare !== undefined && `its option "${bare[0]}" must be a schema with a "default"`
}
