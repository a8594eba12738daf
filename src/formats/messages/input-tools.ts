import { RECALL_TOOL } from '../../core/base/marker.js'
import { SCRIPT_TOOL } from '../../core/content/scripts.js'
import type { Wire } from '../wire.js'
import { objectsIn, stringOf, textOf } from '../wire.js'

const WITHDRAWAL = /^The following (?:namespaces|tools) are no longer available\./
const RECALL_IN_SCRIPTS = new RegExp(String.raw`^declare const tools: \{ (\w*${RECALL_TOOL})\(`, 'm')

/**
 * The tools that the input of a Responses request declares, as it does for Codex's default model. A later item may
 * add to them or take some back, as when a session is resumed with other MCP servers.
 */
export function toolsInInput(input: readonly Wire[]): Wire[] {
  const tools = new Map<string, Wire>()
  for (const { type, role, content, tools: declared } of input) {
    if (type === 'additional_tools' || type === 'tool_search_output')
      for (const outer of objectsIn(declared))
        for (const tool of Array.isArray(outer.tools) ? objectsIn(outer.tools) : [outer])
          tools.set(`${stringOf(outer.name)}.${stringOf(tool.name)}`, tool)
    else if (role === 'developer' && tools.size > 0)
      for (const gone of withdrawnBy(textOf(content)))
        for (const name of tools.keys()) if (`${name}.`.startsWith(`${gone}.`)) tools.delete(name)
  }
  return [...tools.values()].flatMap(tool => [tool, ...recallBehind(tool)])
}

function withdrawnBy(text: string): string[] {
  return WITHDRAWAL.test(text) ? (text.match(/(?<=^- )\S+$/gm) ?? []) : []
}

/** A tool that only scripts can call is declared in the description of the tool that runs them. */
function recallBehind({ name, description }: Wire): Wire[] {
  const found = name === SCRIPT_TOOL ? RECALL_IN_SCRIPTS.exec(stringOf(description)) : null
  return found ? [{ name: found[1] }] : []
}
