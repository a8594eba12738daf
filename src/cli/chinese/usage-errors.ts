/** Commander words its errors in English only. The last rows are what our own parsers of a value add to them. */
const PHRASES: readonly (readonly [english: RegExp, chinese: string])[] = [
  [/^error: unknown command ('.*')/s, '错误：没有命令 $1'],
  [/^error: unknown option ('.*')/s, '错误：没有选项 $1'],
  [/\(Did you mean (?:one of )?(.*)\?\)$/m, '（是不是想用 $1？）'],
  [/^error: missing required argument ('.*')/, '错误：缺少参数 $1'],
  [/^error: required option ('.*') not specified/, '错误：缺少必需的选项 $1'],
  [/^error: option ('.*') argument missing$/m, '错误：选项 $1 缺少值'],
  [/^error: option ('.*') cannot be used with option ('.*')/, '错误：选项 $1 不能与 $2 同时使用'],
  [
    /^error: too many arguments for ('.*')\. Expected (\d+) arguments? but got (\d+)\./,
    '错误：$1 的参数太多：最多 $2 个，却给了 $3 个。',
  ],
  [/^error: option ('.*?') argument ('.*') is invalid\. /s, '错误：选项 $1 的值 $2 无效。'],
  [/^error: command-argument value ('.*') is invalid for argument ('.*?')\. /s, '错误：参数 $2 的值 $1 无效。'],
  [/Allowed choices are (.*)\.$/m, '可选：$1。'],
  [/It must be a whole number of tokens, such as (\d+)\./, '应为整数个 token，如 $1。'],
  [/It must be a number from 0 to (\d+)\./, '应为 0 到 $1 之间的数。'],
  [/It must have from 1 to (\d+) characters\./, '长度应为 1 到 $1 个字符。'],
  [/It must be a JSON object, such as (\{.*?\})\./, '应为 JSON 对象，如 $1。'],
]

export function usageErrorInChinese(message: string): string {
  return PHRASES.reduce((text, [english, chinese]) => text.replace(english, chinese), message)
}
