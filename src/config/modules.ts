import { errorAt, inputError, wordsOf } from '../core/base/errors.js'
import type { Locate } from '../core/contract/settings.js'
import { checkParts } from '../core/policy/parts.js'
import type { Parts } from '../core/policy/schema.js'

const KINDS = ['strategies', 'sinks'] as const

type Fields = Record<string, unknown>

interface Named {
  readonly kind: (typeof KINDS)[number]
  readonly name: string
  readonly module: unknown
}

const ORIGINS = new WeakMap<object, { module: string; base: string }>()

/** Where a part was loaded from, if a module gave it. */
export const originOf = (part: object): { module: string; base: string } | undefined => ORIGINS.get(part)

const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {})

function modulesIn(given: unknown): Named[] {
  return KINDS.flatMap(kind =>
    Object.entries(fieldsOf(fieldsOf(given)[kind])).map(([name, settings]) => ({
      kind,
      name,
      module: fieldsOf(settings).module,
    })),
  ).filter(({ module }) => module !== undefined && module !== null)
}

/** Unchecked settings without the parts that they would load, nor any rule's word on those. */
export function withoutModules(given: unknown, onSkip: (path: string[], module: unknown) => void): unknown {
  const copy = fieldsOf(structuredClone(given))
  const modules = modulesIn(given)
  for (const { kind, name, module } of modules) {
    onSkip([kind, name], module)
    const holders = kind === 'strategies' && Array.isArray(copy.rules) ? [copy, ...copy.rules] : [copy]
    for (const holder of holders) delete fieldsOf(fieldsOf(holder)[kind])[name]
  }
  return modules.length > 0 ? copy : given
}

/** Unchecked settings without a word on any strategy or sink. */
export function withoutParts(given: unknown): unknown {
  const copy = structuredClone(given)
  for (const holder of [copy, fieldsOf(copy).rules].flat()) for (const kind of KINDS) delete fieldsOf(holder)[kind]
  return copy
}

/** `parts`, and those that one source of settings names. @throws InputError with the place of the one that fails. */
export async function loadModules(
  source: { given: unknown; locate: Locate; base: string },
  parts: Parts,
): Promise<Parts> {
  let all = parts
  for (const { kind, name, module } of modulesIn(source.given)) {
    try {
      if (typeof module !== 'string')
        throw inputError({ en: '"module" must be a path or the name of a package', zh: '"module" 应为路径或包名' })
      const exported = await (await import('./import-module.js')).importModule(module, source.base)
      const part = partNamed(name, exported, module)
      ORIGINS.set(part, { module, base: source.base })
      all = checkParts({ ...all, [kind]: [...all[kind], part] })
    } catch (error) {
      throw errorAt(source.locate([kind, name, 'module']), wordsOf(error))
    }
  }
  return all
}

/** A module may export several parts: by name, in a list, or as the fields of CommonJS's one export. */
function partNamed(name: string, exported: Fields, module: string): object {
  const values = [...Object.values(exported), ...Object.values(fieldsOf(exported.default))].flat()
  const parts = values.filter(value => typeof fieldsOf(value).name === 'string').map(fieldsOf)
  const part = parts.find(candidate => candidate.name === name)
  if (part) return part
  const others = [...new Set(parts.map(other => `"${other.name}"`))].join(', ')
  throw inputError({
    en: `${module} exports nothing with the name "${name}"${others && `, only ${others}`}`,
    zh: `${module} 没有导出名为 "${name}" 的对象${others && `，只有 ${others}`}`,
  })
}
