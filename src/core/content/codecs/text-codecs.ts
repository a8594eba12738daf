import { type Locale, say } from '../../base/locale.js'
import { ungroupMatches } from './listings.js'
import { PLACE_ROW, restoreMessages } from './messages.js'
import { restoreLabels, ungroupPlainMatches } from './searches.js'
import { restoreFolder } from './shared-folder.js'
import { paint } from './tsc-colours.js'

/** A part of a legend, and whether a text needs it. */
type Hint = readonly [en: string, zh: string, isUsed?: (text: string) => boolean]

interface TextCodec {
  readonly kind: 'exact'
  legend(text: string, locale: Locale): string
  decode(text: string): string
}

const FOLDER: Hint = ['… = the folder on the next line', '…=下一行的目录', text => /^…[/\\] = /.test(text)]

const MESSAGES: readonly Hint[] = [
  ['all in order', '完整且保持原序'],
  ['§n = the message defined at the top, ×k its count', '§n=开头定义的消息，×k=次数', text => text.includes('§1')],
  ['§n(a) = with a for {x}', '§n(a)=以 a 代入 {x}', text => text.includes('(x) ×')],
  [
    'an indented place is in the file above it',
    '缩进的位置属于其上方的文件',
    text => text.split('\n').some(line => PLACE_ROW.test(line)),
  ],
]

function exact(decode: (text: string) => string, ...hints: Hint[]): TextCodec {
  const legend = (text: string, locale: Locale): string =>
    [...hints, FOLDER]
      .flatMap(([en, zh, isUsed]) => (isUsed?.(text) === false ? [] : say(locale, en, zh)))
      .join(say(locale, '; ', '；'))
  return { kind: 'exact', legend, decode }
}

/** The exact forms of text that may say a shared folder once. */
export const TEXT_CODECS: readonly (readonly [string, TextCodec])[] = [
  ['folder/1', exact(restoreFolder)],
  ['grep/2', exact(text => ungroupMatches(restoreFolder(text)), ['grouped by file', '按文件分组'])],
  [
    'grep-plain/1',
    exact(ungroupPlainMatches, ['grouped by file, each match after a colon', '按文件分组，冒号后为匹配行']),
  ],
  ['matches/1', exact(restoreLabels, ['12: = Line 12:', '12: 即 Line 12:'])],
  ['messages/1', exact(restoreMessages, ...MESSAGES)],
  ['tsc-pretty/1', exact(text => paint(restoreMessages(text).split('\n')).join('\n'), ...MESSAGES)],
]
