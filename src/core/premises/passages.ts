import { isRecallTool } from '../base/marker.js'
import { digestOf, splitLines } from '../base/text.js'
import { type BlockSyntax, CLOSING_TAG, replaceBlocks } from '../content/blocks.js'
import { filesPrintedBy } from '../content/shell.js'
import { documentOf } from '../contract/item.js'
import type { Passage } from '../contract/strategies/anchors.js'
import type { Known } from '../conversation/known.js'

const EARLIER_SUMMARY = /^This session is being continued from a previous conversation|<compacted-summary>/
const HOST_BLOCK: BlockSyntax = {
  opening: /<(system-reminder|local-command-\w+|command-\w+|task-notification|bash-\w+|environment_context)(?=>)/g,
  headEnd: '>',
  closing: CLOSING_TAG,
}
const CODE_BLOCK = /^ *(`{3,})(?!`).*\r?\n[\s\S]*?(?:^ *\1 *$|(?![\s\S]))/gm
/** Each branch looks ahead first, so that a run of quotes or brackets is read backwards only from its end. */
const SENTENCE_END =
  /(?![”’」』）)。！？])(?<=[。！？；][”’」』）)]*)|(?= )(?<=[.!?]["”’)*]*)(?<!\b(?:[A-Z]|Mrs?|Ms|Dr|St|vs|No|e\.g|i\.e|\d)\.) +|(?<=\w\d\.) +(?=[A-Z])|(?<=[a-z] \d\.) +(?=[A-Z])/
const LIST_MARK = /^\s*(?:[-*+•>]+\s+|#{1,6}\s+|\d{1,2}(?:[.)]\s+|、))+/
const LONGEST_SENTENCE = 200

const NOTES_NAME =
  /设定|設定|大纲|大綱|备忘|備忘|规[则范矩定]|規[則範定]|说明|說明|须知|須知|要求|约定|人物|角色|世界观|纪要|notes?\b|rules|spec|requirement|guideline|convention|polic(?:y|ies)|bible|canon|world|character|brief|runbook|agents\.md|claude\.md|contributing/i
const READING_NAME =
  /参考|參考|范文|範文|游记|样章|第.{1,4}[章回]|references?\b|examples?\b|samples?\b|chapter|article|blog|forum|review/i
const READING_TALK =
  /参考|參考|范文|範文|语感|語感|人家|别人|別人|游记|遊記|帖子|网上|網上|文章|推文|随便看|隨便看|能抄|找找感觉|灵感|靈感|\b(?:inspiration|blog|article|forum|post|someone else|for (?:the )?(?:tone|flavou?r|feel|reference|interest)|out of (?:interest|curiosity)|competitor|skim)\b/i
const BINDING_TALK = /为准|為準|算数|算數|照着|照著|遵守|\b(?:still true|binding|follow|stick to|must)\b/i
/** A longer document is notes only if its name says so. */
const LONGEST_NOTE = 2500

/** Cuts a text into sentences, and a long sentence at its commas. Each is a substring of the text. */
export function sentencesOf(text: string): string[] {
  const lines = splitLines(replaceBlocks(text, HOST_BLOCK, () => '\n').replace(CODE_BLOCK, '\n'))
  return lines
    .flatMap(line => line.replace(LIST_MARK, '').split(SENTENCE_END))
    .flatMap(sentence => (sentence.length <= LONGEST_SENTENCE ? [sentence] : pieces(sentence)))
    .map(sentence => sentence.trim())
    .filter(sentence => /[\p{L}\p{N}]/u.test(sentence))
}

function pieces(sentence: string): string[] {
  const parts = ['']
  for (const clause of sentence
    .split(/(?<=[，；]|[,;] )/)
    .flatMap(long => long.match(/.{1,199}(?: |$)|.{1,100}/gsu) ?? [])) {
    if ((parts.at(-1) as string).length + clause.length > LONGEST_SENTENCE) parts.push('')
    parts[parts.length - 1] += clause
  }
  return parts
}

export const summaryDigest = (text: string): string => digestOf(text.trim()).slice(0, 16)

/** Every prune is guarded, and most of a history is as it was at the last one. */
const inSight = new WeakMap<Known, { readonly passage: Passage; readonly summaries: number }>()

/** Works out whose words each item holds. `summaries` are the digests of those that this session has seen. */
export function passagesOf(
  items: readonly Known[],
  isHidden: (index: number) => boolean,
  summaries: ReadonlySet<string>,
): Passage[] {
  let request = ''
  return items.map((known, index): Passage => {
    const { item } = known
    const hidden = isHidden(index)
    if (item.role === 'user') request = item.text
    const earlier = hidden ? undefined : inSight.get(known)
    if (earlier?.summaries === summaries.size) return earlier.passage
    const { voice, text, source } =
      item.role === 'tool' && hidden
        ? whatWasRead(known, request)
        : {
            text: item.text,
            source: undefined,
            voice: voiceOf(
              item.role,
              EARLIER_SUMMARY.test(item.text) ||
                (item.role !== 'tool' && summaries.size > 0 && summaries.has(summaryDigest(item.text))),
            ),
          }
    const passage = Object.freeze({
      voice,
      text,
      source,
      hidden,
      item,
      sentences: Object.freeze(voice === 'reference' ? [] : sentencesOf(text)),
    })
    if (!hidden) inSight.set(known, { passage, summaries: summaries.size })
    return passage
  })
}

/** Whether a result could be a document to follow, whatever the user said before it. */
export function isDocument(result: Known): boolean {
  return whatWasRead(result, '').voice === 'document'
}

function voiceOf(role: Known['item']['role'], isSummary: boolean): Passage['voice'] {
  if (role === 'tool') return 'reference'
  return isSummary ? 'summary' : role === 'system' ? 'reference' : role
}

function whatWasRead({ item, call }: Known, request: string): Pick<Passage, 'voice' | 'text' | 'source'> {
  const document = documentOf({ item, call })
  const {
    call: facts,
    envelope: { body: text, path },
  } = document
  const file = path ?? facts.path ?? filesPrintedBy(facts.command ?? '')[0]
  const source = file ?? call?.tool
  const isOutput =
    (facts.command !== undefined && file === undefined) ||
    /edit|writ|grep|glob|search|task|todo|plan/i.test(facts.isRead ? '' : (call?.tool ?? ''))
  const isProse =
    !/\.(?!md$|mdx$|txt$|rst$|docx?$|pdf$|eml$|html?$|org$|adoc$|tex$)\w{1,5}$/i.test(file ?? '') &&
    (/\.md$/i.test(file ?? '') || document.content === 'prose')
  const name = file?.split(/[/\\]/).slice(-2).join('/') ?? ''
  const isNotes = NOTES_NAME.test(name) && !/参考|參考|references?\b/i.test(name)
  const isReading =
    !BINDING_TALK.test(request) && (READING_NAME.test(name) || (!isNotes && READING_TALK.test(request.slice(-160))))
  const isDocument =
    isProse &&
    !isOutput &&
    !item.isError &&
    !isRecallTool(call?.tool ?? '') &&
    (isNotes || (!isReading && text.length <= LONGEST_NOTE))
  return { voice: isDocument ? 'document' : 'reference', text, source }
}
