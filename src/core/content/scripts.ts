// Codex's default model has one tool, `exec`, which runs JavaScript. The script calls all other tools.

export const SCRIPT_TOOL = 'exec'
/** Joins the names of the tools that one script calls. */
export const TOOL_JOINER = '+'

const MOST_CHARS = 50_000
const LITERAL = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`/gs
const COMMAND = new RegExp(String.raw`\bcmd["']?\s*:\s*(${LITERAL.source})(?=\s*[,}])`, 'gs')
const SHELL_CALL = /\btools\.exec_command\b/g
const MCP_CALL = /\btools\.mcp__\w{1,200}?__(\w+)/g
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' }

const textOf = (literal: string): string =>
  literal.slice(1, -1).replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter)

/** The shell commands of a script, one to a line. Where one is not spelt out in its call, any of the strings may be it. */
export function commandsOf(tool: string, script: string): string | undefined {
  const calls = tool.split(TOOL_JOINER)[0] === SCRIPT_TOOL ? script.match(SHELL_CALL)?.length : undefined
  if (calls === undefined) return undefined
  const start = script.slice(0, MOST_CHARS)
  const spelt = [...start.matchAll(COMMAND)].map(([, literal]) => literal as string)
  return (spelt.length >= calls ? spelt : (start.match(LITERAL) ?? [])).map(textOf).join('\n') || undefined
}

/** A script goes by the MCP tools that it calls, so that what protects those also holds for what it prints. */
export function toolOfScript(script: string): string {
  const called = new Set([...script.matchAll(MCP_CALL)].map(([, tool]) => tool as string))
  return [...(called.size === 0 || script.search(SHELL_CALL) !== -1 ? [SCRIPT_TOOL] : []), ...called].join(TOOL_JOINER)
}

/** The tool's name, and if it is that of a script, the name of each tool that it called. */
export function namesOf(tool: string): string[] {
  return tool.includes(TOOL_JOINER) ? [tool, ...tool.split(TOOL_JOINER)] : [tool]
}
