import type { Argument, Command, Option } from 'commander'
import stringWidth from 'string-width'
import { DESCRIPTIONS } from './descriptions.js'
import { usageErrorInChinese } from './usage-errors.js'

const TITLES: Readonly<Record<string, string>> = {
  'Usage:': '用法：',
  'Arguments:': '参数：',
  'Options:': '选项：',
  'Commands:': '命令：',
}

/** A line may break between Chinese characters, but not inside a Latin word, after an opening mark or before a closing one. */
const UNBROKEN = /\s*（?(?:\p{Script=Han}|[^\s\p{Script=Han}（），。、；：]+)[），。、；：]*|./gu

/** Commander breaks lines only at spaces, and takes each character for one column. */
function wrapped(text: string, columns: number): string {
  const lines = ['']
  for (const piece of text.match(UNBROKEN) ?? []) {
    const longer = lines.at(-1) + piece
    if (stringWidth(longer) <= columns) lines[lines.length - 1] = longer
    else lines.push(piece.trimStart())
  }
  return lines.join('\n')
}

const translated = (english: string): string => DESCRIPTIONS[english] ?? english

function described({ description, argChoices, defaultValue }: Argument | Option): string {
  const [, text = '', ownNote] = /^(.*?)(?:（(默认：.*)）)?$/.exec(translated(description)) ?? []
  const notes = [
    argChoices && `可选：${argChoices.join('、')}`,
    ownNote ?? (defaultValue !== undefined && `默认：${defaultValue}`),
  ]
    .filter(Boolean)
    .join('；')
  return text && notes ? `${text}（${notes}）` : text + notes
}

/** Call it before commands are added, since each copies these settings. */
export function speakChinese(program: Command): Command {
  return program
    .showHelpAfterError('（加 --help 查看用法）')
    .configureOutput({ outputError: (message, write) => write(usageErrorInChinese(message)) })
    .configureHelp({
      styleTitle: title => TITLES[title] ?? title,
      commandDescription: command => translated(command.description()),
      subcommandDescription: command => translated(command.description()),
      optionDescription: described,
      argumentDescription: described,
      boxWrap: wrapped,
      // Chinese reads well in a narrow column.
      minWidthToWrap: 24,
    })
}
