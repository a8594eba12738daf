import { commandsOf } from './scripts.js'

/** What a call's arguments say about its result. Hosts name their tools freely, so this goes by common habits. */
export interface CallFacts {
  /** The file that the arguments name, whatever is done to it. */
  readonly path: string | undefined
  readonly command: string | undefined
  /** The tool itself reads `path`. */
  readonly isRead: boolean
  /** The arguments ask for part of the file. */
  readonly isWindow: boolean
  /** The tool gives the lines that match a pattern. */
  readonly isSearch: boolean
  /** It changes a file, or runs code that might. */
  readonly mayWrite: boolean
  /** The tool can also change a file by line number. */
  readonly editsByLine: boolean
}

const PATH_KEYS = ['file_path', 'filePath', 'path', 'filename', 'file', 'target_file', 'absolute_path']
const COMMAND_KEYS = ['command', 'cmd', 'script']
const WINDOW_KEYS = ['offset', 'limit', 'view_range', 'start_line', 'end_line', 'head', 'tail']
const READING_TOOL = /(?:^|[^a-z])(?:read|view|open|cat)|get_?file|file_?contents?/i
const EDITOR_TOOL = /editor|edit_tool/i
const CHANGING_TOOL = /edit|replace|patch|insert|delete|write/i
const LINE_KEY = /^(?:(?:insert|start|end|from|to|first|last)_?line|line(?:_?(?:number|no|start|end|range)s?)?)$/i
const LEAST_ARGUMENT_CHARS = 200

export function describeCall(tool: string, args: unknown): CallFacts {
  const fields = fieldsOf(args)
  const textAt = (keys: readonly string[]): string | undefined => {
    const value = keys.map(key => fields[key]).find(field => typeof field === 'string' || Array.isArray(field))
    if (!Array.isArray(value)) return value as string | undefined
    const words = value.map(word => (typeof word === 'object' ? '' : String(word)))
    // An argument vector such as ["bash", "-lc", "…"] carries its script last.
    return /^-\w*c$/.test(words[1] ?? '') ? words.at(-1) : words.join(' ')
  }
  const isEditor = EDITOR_TOOL.test(tool)
  const given = textAt(COMMAND_KEYS)
  const command = given !== undefined && given === args ? (commandsOf(tool, given) ?? given) : given
  return {
    path: textAt(PATH_KEYS),
    command: isEditor ? undefined : command,
    isRead: isEditor ? command === 'view' : READING_TOOL.test(tool),
    isWindow: WINDOW_KEYS.some(key => fields[key] !== undefined && fields[key] !== null),
    isSearch: /grep$/i.test(tool),
    mayWrite:
      CHANGING_TOOL.test(tool) ||
      /create|save|append/i.test(tool) ||
      textAt([...PATH_KEYS, ...COMMAND_KEYS, 'code']) !== undefined,
    editsByLine: isEditor || /^(?:open|goto|scroll_(?:up|down))$/.test(tool),
  }
}

/** The call changes a file at a line that it names by number. */
export function editsByLine({ tool, args }: { readonly tool: string; readonly args: unknown }): boolean {
  return CHANGING_TOOL.test(tool) && Object.keys(fieldsOf(args)).some(key => LINE_KEY.test(key))
}

/** The arguments that are texts of several lines, such as the content of a file, each with its name. What an edit replaced is no longer true. */
export function longArguments(args: unknown): [string, string][] {
  return Object.entries(fieldsOf(args)).flatMap(([name, value]): [string, string][] =>
    /^(?!old|search)\w{1,40}$/i.test(name) &&
    typeof value === 'string' &&
    value.length >= LEAST_ARGUMENT_CHARS &&
    value.includes('\n')
      ? [[name, value]]
      : [],
  )
}

/** A call that is known by its tool alone. Of an editor's answers, only a view has bare line numbers. */
export function likelyCallOf(tool: string): { tool: string; args: unknown } {
  return { tool, args: EDITOR_TOOL.test(tool) ? { command: 'view' } : {} }
}

function fieldsOf(args: unknown): Record<string, unknown> {
  try {
    const value: unknown = typeof args === 'string' ? JSON.parse(args) : args
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {}
  } catch {
    // Free-form arguments are a script.
    return { command: args }
  }
}
