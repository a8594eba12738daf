import type { ErrorCode, YAMLError } from 'yaml'
import type { Words } from '../core/base/locale.js'

const CHINESE: Record<ErrorCode, string> = {
  ALIAS_PROPS: '别名（*）不能再带 & 或 ! 标注',
  BAD_ALIAS: '& 或 * 后面的名字无效；如果它是值的一部分，请给值加引号',
  BAD_COLLECTION_TYPE: '标签（!）与内容的类型不符',
  BAD_DIRECTIVE: '以 % 开头的指令无效',
  BAD_DQ_ESCAPE: '双引号里有无效的转义；Windows 路径请用单引号',
  BAD_INDENT: '缩进不对，或者括号没有闭合；同一层的键要对齐',
  BAD_PROP_ORDER: '& 或 ! 标注的位置不对',
  BAD_SCALAR_START: '值以保留字符开头；请加引号',
  BLOCK_AS_IMPLICIT_KEY: '缩进不对，或者一行里有多余的 ": "；含冒号的值请加引号',
  BLOCK_IN_FLOW: '[] 或 {} 里不能用缩进的写法；请检查逗号和括号',
  DUPLICATE_KEY: '同一个键写了两次',
  IMPOSSIBLE: '无法解析',
  KEY_OVER_1024_CHARS: '键超过了 1024 个字符',
  MISSING_CHAR: '缺少引号、括号、逗号、冒号或空格；"键: 值" 的冒号后面要有空格',
  MULTILINE_IMPLICIT_KEY: '键跨了多行；请检查这一行是否缺少冒号，或冒号后的空格',
  MULTIPLE_ANCHORS: '一个值只能有一个 & 标注',
  MULTIPLE_DOCS: '文件里有多个文档；请去掉中间的 "---"',
  MULTIPLE_TAGS: '一个值只能有一个标签（!）',
  NON_STRING_KEY: '键必须是文本',
  RESOURCE_EXHAUSTION: '嵌套太深',
  TAB_AS_INDENT: '缩进里有制表符；请用空格',
  TAG_RESOLVE_FAILED: '无法识别标签（!）；如果它是值的一部分，请给值加引号',
  UNEXPECTED_TOKEN: '有多余或放错位置的内容；请检查缩进、引号和括号',
}

export function syntaxError({ code, message }: YAMLError): Words {
  return {
    en: code === 'TAB_AS_INDENT' ? 'a tab in the indentation; use spaces' : message,
    zh: `YAML 语法错误：${CHINESE[code]}`,
  }
}
