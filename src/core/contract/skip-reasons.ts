import { type Locale, say } from '../base/locale.js'
import type { SkipReason } from './events/session.js'

const REASONS: Record<SkipReason, readonly [string, string]> = {
  small: ['it is small', '内容很短'],
  'too-large': ['it is over the limit on size, line length or nesting', '超出大小、行长或嵌套层数的上限'],
  binary: ['it is not UTF-8 text; if it is text, convert it to UTF-8', '不是 UTF-8 文本；若是文本，请先转换为 UTF-8'],
  'too-dense': [
    'it has too many lines or values for its size, and would take too much memory',
    '行数或值的个数相对于大小过多，处理起来太占内存',
  ],
  'protected-tool': ['its tool is protected', '该工具受保护'],
  'editable-file': ['it shows a file that people edit or apply', '这是会被编辑或应用的文件'],
  'kept-kind': ['this policy never compresses tables, prose or source code', '当前策略不压缩表格、文章和源代码'],
  'no-proposal': ['no strategy of this policy fits it, or it is malformed or cut short', '没有适用的策略，或内容残缺'],
  'no-saving': ['no rewrite saves enough', '改写节省得不够多'],
  'no-recall': ['a lossy rewrite needs the recall tool', '有损改写需要取回工具'],
  rejected: ['the strategy for it, or the decision itself, failed', '适用的策略或决定过程出错'],
  'already-sent': ['it was sent before we saw it, and may not be changed', '在我们看到之前已经发出，不能再改'],
  'not-stored': ["a rule keeps its tool's output from being stored", '规则禁止存档该工具的输出'],
  erased: ['it was erased, and is not stored again', '已被抹除，不再存档'],
  'storage-failed': ['the original could not be stored', '原文无法存档'],
}

export function skipReasonText(reason: string, locale: Locale): string {
  return say(locale, ...(REASONS[reason as SkipReason] ?? [reason, reason]))
}
