import { type Locale, say } from '../../core/base/locale.js'
import { RECALL_TOOL } from '../../core/base/marker.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import type { Wire } from '../wire.js'
import { fieldsOf } from '../wire.js'

/** Tells the model of our tools, where calls are written in the reply's text and no tool list is sent. */
export function toolInstructions(tools: readonly ToolDefinition[], syntax: 'markdown' | 'xml', locale: Locale): string {
  const describe = ({ name, description, parameters }: ToolDefinition): string => {
    const args = name === RECALL_TOOL ? '{"marker": "#density-1a2b3c4d"}' : '{"action": "list"}'
    const call =
      syntax === 'xml' ? `<tool-use>\n<${name}>\n${args}\n</${name}>\n</tool-use>` : `\`\`\`${name}\n${args}\n\`\`\``
    const keys = Object.entries(fieldsOf(parameters.properties)).map(([key, schema]) => {
      const { enum: values, description: about } = fieldsOf(schema)
      const hint = Array.isArray(values) ? values.join(', ') : about
      return typeof hint === 'string' ? `${key} (${hint})` : key
    })
    return `## ${name}\n${description}\n${say(locale, 'Keys: ', '参数：')}${keys.join(', ')}\n${call}`
  }
  return [say(locale, '# More tools', '# 更多工具'), ...tools.map(describe)].join('\n\n')
}

/** Models write a text call as JSON, as `key: value` lines, or as bare words. */
export function textArguments(tool: string, text: string): Wire {
  try {
    const parsed: unknown = JSON.parse(text)
    if (typeof parsed === 'object') return fieldsOf(parsed)
  } catch {
    // One of the other two.
  }
  const pairs = [...text.matchAll(/^[^\S\r\n\u2028\u2029]*(\w+)\s*[:=] *(["']?)(.*)\2\s*$/gm)].map(
    ([, key, , value]) => [key, value],
  )
  const [, action, content] = /^\s*(\S*)\s*([\s\S]*)$/.exec(text) ?? []
  return { ...(tool === RECALL_TOOL ? { marker: text } : { action, content }), ...Object.fromEntries(pairs) }
}
