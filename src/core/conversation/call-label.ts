import { describeCall } from '../content/tool-call.js'
import type { ToolCall } from '../contract/item.js'
import { argumentText } from '../contract/item.js'

const COMMAND_CHARS = 60
const PATH_PARTS = 2

/** A call in a few words: its tool, and its command or file. Worked out once, since each pointer asks. */
export function labelOf(call: ToolCall | undefined): string {
  if (!call) return 'tool'
  const label = labels.get(call) ?? wordsFor(call)
  labels.set(call, label)
  return label
}

const labels = new WeakMap<ToolCall, string>()

function wordsFor({ tool, args }: ToolCall): string {
  const { path, command } = describeCall(tool, args)
  const patched = /^\*\*\* \w+ File: (.+)/m.exec(argumentText({ id: '', tool, args }))?.[1]
  const parts = (patched ?? path)?.split(/[/\\]/) ?? []
  const file = parts.length > PATH_PARTS + 1 ? `…/${parts.slice(-PATH_PARTS).join('/')}` : (patched ?? path)
  const subject = ((patched ? undefined : command?.replace(/^cd \S+ *&& */, '')) ?? file)?.trim().replace(/\s+/g, ' ')
  if (!subject) return tool
  // The end of a long command names its file more often than its middle does.
  const half = COMMAND_CHARS / 2
  return `${tool} \`${subject.length > COMMAND_CHARS ? `${subject.slice(0, half)}…${subject.slice(-half)}` : subject}\``.toWellFormed()
}
