import type { ErrorObject } from 'ajv'
import { inBoth, type Words } from '../base/locale.js'
import { nearest } from '../base/nearest.js'
import type { Schema } from './schema.js'

/** What is wrong in some settings, and where. */
export interface Problem {
  readonly path: readonly string[]
  readonly cause: Words
}

const OFF = /^(?:false|off|no|none|never|disabled?|0|关|关闭)$/i
const ON = /^(?:true|on|yes|enabled?|1|开|开启)$/i

const TYPES: Record<string, Words> = {
  boolean: { en: 'must be true or false', zh: '应为 true 或 false' },
  integer: { en: 'must be a whole number', zh: '应为整数' },
  number: { en: 'must be a number', zh: '应为数字' },
  string: { en: 'must be text', zh: '应为文本' },
  array: { en: 'must be a list, such as [a, b]', zh: '应为列表，如 [a, b]' },
  object: { en: 'must be a set of `key: value` lines', zh: '应为若干行 `键: 值`' },
}

/** By JSON Schema keyword, with `{}` for its limit. The English is ajv's. */
const BOUNDS: Record<string, string> = {
  minimum: '不能小于 {}',
  maximum: '不能大于 {}',
  exclusiveMinimum: '必须大于 {}',
  exclusiveMaximum: '必须小于 {}',
  minLength: '至少要有 {} 个字符',
  maxLength: '最多只能有 {} 个字符',
  minItems: '至少要有 {} 项',
  maxItems: '最多只能有 {} 项',
}

/** An error of the policy's schema, as a person would say it. */
export function problemOf(error: ErrorObject): Problem {
  const { instancePath, keyword, params, parentSchema, data } = error
  const path = instancePath
    .split('/')
    .slice(1)
    .map(key => key.replaceAll('~1', '/').replaceAll('~0', '~'))
  const dotted = `"${path.join('.')}"`
  // Chinese sets a space between its own characters and others.
  const name = path.length > 0 ? { en: dotted, zh: `${dotted} ` } : { en: 'the policy', zh: '配置' }
  const schema = parentSchema as Schema
  if (keyword === 'additionalProperties') {
    const key = String(params.additionalProperty)
    return { path: [...path, key], cause: unknownKey(key, name, path, schema) }
  }
  const missing = `"${params.missingProperty}"`
  if (keyword === 'required')
    return { path, cause: { en: `${name.en} needs ${missing}`, zh: `${name.zh}缺少 ${missing}` } }
  if (keyword === 'pattern')
    return {
      path,
      cause: { en: `${name.en} must match ${params.pattern}`, zh: `${name.zh}必须匹配 ${params.pattern}` },
    }
  const found = JSON.stringify(data)
  if (schema.enum) {
    const meant = meantBy(String(data), schema.enum.map(String))
    const en = `${name.en} must be one of ${schema.enum.join(', ')}, not ${found}; the nearest is "${meant}"`
    return {
      path,
      cause: { en, zh: `${name.zh}应为 ${schema.enum.join('、')} 之一，不能是 ${found}；最接近的是 "${meant}"` },
    }
  }
  if (schema.properties?.enabled && (OFF.test(String(data)) || ON.test(String(data)))) {
    const meant = `${path.at(-1)}: { enabled: ${ON.test(String(data))} }`
    return {
      path,
      cause: { en: `${name.en} cannot be ${found}; write ${meant}`, zh: `${name.zh}不能是 ${found}；请写成 ${meant}` },
    }
  }
  const { en, zh } = demandOf(error)
  return { path, cause: { en: `${name.en} ${en}, not ${found}`, zh: `${name.zh}${zh}，现在是 ${found}` } }
}

/** A word for on or off is matched by its sense, since its spelling may be nearest to the opposite. */
function meantBy(word: string, values: readonly string[]): string | undefined {
  const alike = OFF.test(word) ? ['off', 'shadow', 'none', 'false'] : ON.test(word) ? ['warn', 'balanced', 'true'] : []
  return alike.find(value => values.includes(value)) ?? nearest(word, values)
}

/** A strategy of the user's may bring any keyword. */
function demandOf({ keyword, params, message = '' }: ErrorObject): Words {
  const type = keyword === 'type' ? TYPES[String(params.type)] : undefined
  return type ?? { en: message, zh: BOUNDS[keyword]?.replace('{}', params.limit) ?? `不符合要求（${message}）` }
}

function unknownKey(key: string, name: Words, path: readonly string[], { properties = {} }: Schema): Words {
  if (Object.hasOwn(properties.options?.properties ?? {}, key))
    return {
      en: `"${key}" is an option, and belongs under "options" in ${name.en}`,
      zh: `"${key}" 是一个选项，应写在 ${name.zh}的 "options" 下`,
    }
  const meant = nearest(key, Object.keys(properties))
  const advice: Words[] = []
  if (meant) advice.push({ en: `the nearest valid name is "${meant}"`, zh: `最接近的有效名称是 "${meant}"` })
  if (path.length === 1 && (path[0] === 'strategies' || path[0] === 'sinks'))
    advice.push({ en: 'one of your own needs "module"', zh: '如果是你自己写的，需要给出 "module"' })
  const { en, zh } = inBoth(locale => advice.map(one => one[locale]).join(locale === 'zh' ? '；' : ', and '))
  return {
    en: `unknown key "${key}" in ${name.en}; ${en || 'it takes none'}`,
    zh: `${name.zh}中有未知的键 "${key}"；${zh || '这里不接受任何键'}`,
  }
}
