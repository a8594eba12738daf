import { peel } from './envelope.js'

/** What a tool result holds of the user's: answers to the agent's questions, or a word on a call that it wanted to make. */
export type UserInput = 'answer' | 'verdict'

/** By the words of a tool's name, whatever its host put before them. */
const ASKING_TOOL =
  /(?:^| )(?:ask(?: (?:the|a|for))?(?:$| (?:user|human|follow ?up|questions?|clarif\w+))|askuser\w*|(?:user|human) (?:input|question|feedback|prompt|answer|response|choice|confirm\w*)|(?:prompt|question|query|confirm with) (?:user|human)$|elicit\w*|clarify|questionnaire|interactive feedback)|^(?:questions?|choice|human)$|询问|提问|问用户/
const ANSWER_OPENING =
  /^\W{0,3}(?:(?:the )?(?:user|human)(?: has)? (?:answered|selected|responded|replied|said|chose|provided|entered)|(?:user|human)(?:'s)? (?:answer|response|input|reply|feedback)s?:|form submitted|用户的?(?:回答|回复|选择|输入))/i
const ANSWER_FIELD = /"(?:user|human)_?(?:answer|response|reply|feedback|choice|selection)s?\\*" *:/i
const VERDICT =
  /\b(?:user|human|operator)(?: has)? (?:does ?n[o']t want|(?:rejected|denied|declined|refused|cancell?ed|dismissed|approved|did not (?:approve|allow))\b)|\b(?:rejected|denied|declined|refused|cancell?ed|aborted|interrupted) by (?:the )?(?:user|human|operator)\b|\bpermission to use .{1,200} (?:has been|was) denied|\bblocked by (?:a |the )?(?:\w+ )?(?:hook|policy)\b|用户已?(?:拒绝|取消|驳回|批准)/i

/** A host says so at the start of a result. Further down, such words are the tool's own data. */
const OPENING_CHARS = 240

/** Tells the user's words from a tool's output, in whatever wrapping they come. `showsFile`: the result is a file's text. */
export function userInputIn(tool: string, text: string, showsFile: boolean): UserInput | undefined {
  if (ASKING_TOOL.test(wordsOfTool(tool))) return 'answer'
  const opening = peel(text.slice(0, OPENING_CHARS * 8), false)
    .body.trimStart()
    .slice(0, OPENING_CHARS)
  // A read can be refused too, but then there is no numbered or wrapped view.
  const firstLine = opening.replace(/^(?:<\w[\w-]*>\s*)+/, '').split('\n', 1)[0] as string
  if (VERDICT.test(firstLine) && !/^\s*(?:\d|[\w./-]+:\d)/.test(firstLine)) return 'verdict'
  if (showsFile) return undefined
  return ANSWER_OPENING.test(firstLine) || ANSWER_FIELD.test(text.slice(0, 2000)) ? 'answer' : undefined
}

/** `mcp__desk__AskUserQuestion` gives `ask user question`. */
export function wordsOfTool(tool: string): string {
  return (tool.split(/__|[.:/]/).at(-1) as string)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]+/g, ' ')
    .toLowerCase()
}
