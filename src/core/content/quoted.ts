/** A text that stands in a JSON string: all before the string's first character, its value, and all after its last. */
export interface Quoted {
  readonly before: string
  readonly value: string
  readonly after: string
}

/** As a text is spelt between the quotes of a JSON string. */
export function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1)
}

/** The string whose content starts at `start`. Nothing if it is none, or if `escaped` would spell it otherwise. */
export function stringAt(text: string, start: number): Quoted | undefined {
  let end = start
  while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1
  try {
    const value: string = JSON.parse(`"${text.slice(start, end + 1)}`)
    return escaped(value) === text.slice(start, end)
      ? { before: text.slice(0, start), value, after: text.slice(end) }
      : undefined
  } catch {
    return undefined
  }
}

/** The output of a command that a host gives as one JSON object with its exit code, as Codex does. */
export function quotedOutput(body: string): Quoted | undefined {
  const field = /^\{(?:"\w+": ?(?:"[^"\\\n]*"|[\w.-]+), ?){0,20}"(?:output|stdout)": ?"/.exec(body.slice(0, 2000))
  const quoted = field ? stringAt(body, field[0].length) : undefined
  return quoted && /"(?:exit_?code|exitCode|returncode|chunk_id)":/.test(quoted.before + quoted.after)
    ? quoted
    : undefined
}
