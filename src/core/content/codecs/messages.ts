import { alignRules } from './rule-column.js'
import { restoreFolder } from './shared-folder.js'

/** Where a message has the name that each of its places gives. */
export const SLOT = '{x}'
/** A place under its file's heading: one space, then `12:5`, `(12,5)` or `[12,5]`. */
export const PLACE_ROW = /^ (?:\d+:|\(\d+[,)]|\[\d+,)/

const DEFINITION = /^(§\d+)(?:\(x\))? ×\d+ = /
const REFERENCE = /(§\d+)(?:\((\S{1,80})\))?$/

/** `messages/1`: repeated messages are defined at the top, and places stand under their file. */
export function restoreMessages(text: string): string {
  const { messages, body } = readDefinitions(restoreFolder(text).split('\n'))
  const spelt = withFiles(body).map(line =>
    line.replace(REFERENCE, (whole: string, label: string, name: string | undefined) => {
      const message = messages.get(label)
      if (message === undefined) throw new SyntaxError(`${whole} is not defined`)
      return name === undefined ? message : message.split(SLOT).join(name)
    }),
  )
  return alignRules(spelt.join('\n').split('\n')).join('\n')
}

/** The definitions end at an empty line. */
function readDefinitions(lines: readonly string[]): { messages: Map<string, string>; body: readonly string[] } {
  const messages = new Map<string, string>()
  if (!DEFINITION.test(lines[0] ?? '')) return { messages, body: lines }
  const end = lines.indexOf('')
  if (end === -1) throw new SyntaxError('its list of messages has no end')
  let label = ''
  for (const line of lines.slice(0, end)) {
    const defined = DEFINITION.exec(line)
    label = defined?.[1] ?? label
    messages.set(label, defined ? line.slice(defined[0].length) : `${messages.get(label)}\n${line}`)
  }
  return { messages, body: lines.slice(end + 1) }
}

function withFiles(lines: readonly string[]): string[] {
  const restored: string[] = []
  let file: string | undefined
  lines.forEach((line, index) => {
    if (file !== undefined && PLACE_ROW.test(line)) restored.push(file + line.slice(1))
    else if (/^\S/.test(line) && PLACE_ROW.test(lines[index + 1] ?? '')) file = line
    else restored.push(line)
  })
  return restored
}
