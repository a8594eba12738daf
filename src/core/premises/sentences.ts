import { splitLines } from '../base/text.js'

export const CODE_BLOCK: RegExp = /^ *(`{3,})(?!`).*\r?\n[\s\S]*?(?:^ *\1 *$|(?![\s\S]))/gm
/** Each branch looks ahead first, so that a run of quotes or brackets is read backwards only from its end. */
const SENTENCE_END =
  /(?![”’」』）)。！？])(?<=[。！？；][”’」』）)]*)|(?= )(?<=[.!?]["”’)*]*)(?<!\b(?:[A-Z]|Mrs?|Ms|Dr|St|vs|No|e\.g|i\.e|\d)\.) +|(?<=\w\d\.) +(?=[A-Z])|(?<=[a-z] \d\.) +(?=[A-Z])/
const LIST_MARK = /^\s*(?:[-*+•>]+\s+|#{1,6}\s+|\d{1,2}(?:[.)]\s+|、))+/
const LONGEST_SENTENCE = 200

// Chat and dictation often have no full stops. There a sentence ends before the words with which people turn to
// something else. Words that qualify, such as "but" and "除非", are not among them.
const CHINESE_TURN =
  / (?=你(?:先|再|把|给|帮|看|想|查|改|写|重|现在|有|觉得|说|顺)|帮我|给我|那你|那就|对了|哦|另外|还有|然后|顺便|记住|注意|以后|现在|再看|我(?:先|去|刚|想起|这边|贴|看|觉得)|算了)/
const ENGLISH_TURN =
  / (?=(?:oh(?: and| yeah| wait)?|and (?:also|then|another|one more)|anyway|okay|ok so|right so|so anyway|by the way|um+|uh+|erm|actually|sorry|hang on|wait|can you|could you|would you|what|i mean|now then|also)\b)/i
const LEAST_CLAUSE = { chinese: 10, english: 40 }
/** Without a turn, so many characters of Chinese phrases are taken for a sentence. */
const CHINESE_RUN = 50

/** Cuts a text into sentences, and a long sentence at its commas. Each is a substring of the text. */
export function sentencesOf(text: string): string[] {
  return splitLines(text.replace(CODE_BLOCK, '\n'))
    .flatMap(line => line.replace(LIST_MARK, '').split(SENTENCE_END))
    .flatMap(unpunctuated)
    .flatMap(sentence => (sentence.length <= LONGEST_SENTENCE ? [sentence] : pieces(sentence)))
    .map(sentence => sentence.trim())
    .filter(sentence => /[\p{L}\p{N}]/u.test(sentence))
}

function unpunctuated(sentence: string): string[] {
  if (/[，；]|[,;] /.test(sentence)) return [sentence]
  if (/[\u4e00-\u9fff] [\u4e00-\u9fff]/.test(sentence))
    return joined(sentence.split(CHINESE_TURN), LEAST_CLAUSE.chinese).flatMap(run =>
      run.length <= CHINESE_RUN * 1.5
        ? run
        : joined(run.split(/ (?=[\u4e00-\u9fff])(?!不过|但|除非|所以|不然)/), CHINESE_RUN),
    )
  return sentence.length > LONGEST_SENTENCE * 0.7
    ? joined(sentence.split(ENGLISH_TURN), LEAST_CLAUSE.english)
    : [sentence]
}

/** Joins each part that is shorter than `least` to the next. */
function joined(parts: readonly string[], least: number): string[] {
  const runs: string[] = []
  for (const part of parts) runs.push((runs.at(-1)?.length ?? least) < least ? `${runs.pop()} ${part}` : part)
  return runs
}

function pieces(sentence: string): string[] {
  const parts = ['']
  for (const clause of sentence
    .split(/(?<=[，；]|[,;] )/)
    .flatMap(long => (long.length > LONGEST_SENTENCE ? long.split(/(?<= )(?=(?:and|so) )/) : long))
    .flatMap(long => long.match(/.{1,199}(?: |$)|.{1,100}/gsu) ?? [])) {
    if ((parts.at(-1) as string).length + clause.length > LONGEST_SENTENCE) parts.push('')
    parts[parts.length - 1] += clause
  }
  return parts
}
