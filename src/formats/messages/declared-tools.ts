import { editsByLine } from '../../core/content/tool-call.js'
import type { Wire } from '../wire.js'
import { fieldsOf, stringOf } from '../wire.js'

/** A tool, as any of the APIs declares it, changes files at a line that is named by number. */
export function declaresEditsByLine(declared: Wire): boolean {
  const { name, parameters, input_schema: schema = parameters } = { ...declared, ...fieldsOf(declared.function) }
  return editsByLine({ tool: stringOf(name), args: fieldsOf(schema).properties })
}
