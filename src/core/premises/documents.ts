import { isRecallTool } from '../base/marker.js'
import { filesPrintedBy } from '../content/shell.js'
import { documentOf, skimOf } from '../contract/item.js'
import type { Known } from '../conversation/known.js'
import { sentencesOf } from './sentences.js'

/** What a tool's result is to the guard. */
export interface Reading {
  /** Without the host's wrapping. */
  readonly text: string
  /** The file, or else the tool. */
  readonly source: string | undefined
  /** Those that may hold a premise. Drafts, code, output and reading for reference have none. */
  readonly sentences: readonly string[]
  /** It is a file that the work must follow. */
  readonly isBinding: boolean
}

const SETTINGS_NAME =
  /设定|設定|大纲|大綱|规[则范矩定格]|規[則範定格]|须知|須知|要求|需求|约定|約定|人物|角色|世界观|世界觀|\b(?:rules|specs?|specification|requirements?|guidelines?|conventions?|style.?guide|polic(?:y|ies)|bible|canon|world|characters?|brief)\b|agents\.md|claude\.md|contributing/i
const NOTES_NAME = /备忘|備忘|说明|說明|纪要|紀要|notes?\b|runbook/i
const READING_NAME =
  /参考|參考|范文|範文|游记|样章|第.{1,4}[章回]|references?\b|examples?\b|samples?\b|chapter|article|blog|forum|review|changelog/i
const READING_TALK =
  /参考|參考|范文|範文|语感|語感|人家|别人|別人|游记|遊記|帖子|网上|網上|文章|推文|随便看|隨便看|能抄|找找感觉|灵感|靈感|\b(?:inspiration|blog|article|forum|post|someone else|for (?:the )?(?:tone|flavou?r|feel|reference|interest)|out of (?:interest|curiosity)|competitor|skim)\b/i
const BINDING_TALK =
  /为准|為準|算数|算數|照着|照著|按照|遵守|遵循|不能违[反背]|严格按|嚴格按|\b(?:still true|binding|follow|stick to|must (?:match|agree|obey)|source of truth|authoritative|is the (?:spec|contract)|conform|comply)\b/i
const CHANGING_TOOL = /edit|writ|patch|save|append|grep|glob|search|task|todo|plan|agent/i
const FETCHING_TOOL = /fetch|get|load|mail|ticket|issue|doc|note|page|wiki|memor/i
const PROSE_NAME = /\.(?:mdx?|txt|rst|docx?|pdf|eml|html?|org|adoc|tex)$/i
const CONFIGURATION_NAME = /\.(?:conf|cfg|ini|toml|ya?ml|properties)$/i
const COMMENT = /(?:^|\s)[#;] +(\S.*)$/gm
/** A longer text is notes only if its name or the user says so. */
const LONGEST_NOTE = 2500
/** No model was given more than this as its instructions. */
const LONGEST_READ_WHOLE = 500_000

/** `request` is the user's last message before the result, and `remarks` are all that the user has said. */
export function readingOf(result: Known, request: string, remarks: () => readonly string[] = () => []): Reading {
  const { item, call } = result
  const document = item.text.length > LONGEST_READ_WHOLE ? skimOf(result) : documentOf(result)
  const { call: facts, envelope } = document
  const { body: text } = envelope
  const file = envelope.path ?? facts.path ?? filesPrintedBy(facts.command ?? '')[0]
  const source = file ?? call?.tool
  const tool = call?.tool ?? ''
  const isOutput =
    item.isError ||
    isRecallTool(tool) ||
    (facts.command !== undefined && file === undefined) ||
    (!facts.isRead &&
      (CHANGING_TOOL.test(tool) || (file === undefined && call !== undefined && !FETCHING_TOOL.test(tool)))) ||
    /^File content \(\d+ tokens\) exceeds/.test(text)
  if (isOutput) return { text, source, sentences: [], isBinding: false }

  const name = file?.split(/[/\\]/).slice(-2).join('/') ?? ''
  const isProse =
    (!/\.\w{1,10}$/.test(name) || PROSE_NAME.test(name)) && (/\.md$/i.test(name) || document.content === 'prose')
  const isNamed = (pattern: RegExp): boolean =>
    isProse && pattern.test(name.replaceAll('_', ' ')) && !/参考|參考|references?\b/i.test(name)
  const base = name.split('/').at(-1) ?? ''
  const isCalledBinding =
    base.length > 3 &&
    [...bindingRemarks(request.slice(-LONGEST_NOTE)), ...remarks()].some(remark => remark.includes(base))
  const isShort = text.length <= LONGEST_NOTE
  const isToFollow = isProse && isShort && BINDING_TALK.test(request.slice(-300))
  const isBinding = file !== undefined && (isNamed(SETTINGS_NAME) || isCalledBinding || isToFollow)
  const isReading = READING_NAME.test(name) || READING_TALK.test(request.slice(-160))
  const isNotes = isProse && (isBinding || isToFollow || isNamed(NOTES_NAME) || (isShort && !isReading))
  // In a file of settings, the comments say what must not be forgotten.
  const comments = isShort && CONFIGURATION_NAME.test(name) ? [...text.matchAll(COMMENT)].map(([, words]) => words) : []
  return { text, source, isBinding, sentences: sentencesOf(isNotes ? text : comments.join('\n')) }
}

/** The sentences of a message that call a file binding, each with the one before, which may name it. */
export function bindingRemarks(message: string): string[] {
  if (!BINDING_TALK.test(message)) return []
  return sentencesOf(message)
    .flatMap((sentence, nth, all) => (BINDING_TALK.test(sentence) ? `${all[nth - 1] ?? ''} ${sentence}` : []))
    .filter(remark => /\S\.[a-z]/i.test(remark))
}
