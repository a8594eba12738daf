import type { Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, wholeNumber } from '../../core/kit.js'

const DECLARATION =
  /^\s*(?:(?:export|default|public|private|protected|internal|static|abstract|final|async|pub(?:\(\w+\))?) )*(?:class|interface|struct|enum|trait|impl|type|module|namespace|function|func|fn|fun|def)\b|^(?:import|from|package|use|export|const|let|var|#include|#define)\b/
/** A function or method that no keyword announces, as in C, Java and JavaScript classes. */
const SIGNATURE =
  /^\s{0,4}(?!(?:if|for|while|switch|catch|else|return|do|try)\b)[\w#<>[\]*&:,. ]{1,200}\([^;]{0,300}\{\s*$/

/** The imports and declarations of source code, without their bodies. */
export const codeOutline: Strategy = defineStrategy({
  name: 'code-outline',
  phase: 'entry',
  priority: 130,
  policy: 'aggressive',
  options: { minLines: wholeNumber(60, 'Shorter code stays whole.') },
  propose({ content, lines }, { options }): Proposal | undefined {
    if (content !== 'code' || lines.length < options.minLines) return undefined
    const keep = [...lines.keys()].filter(
      index => DECLARATION.test(lines[index] as string) || SIGNATURE.test(lines[index] as string),
    )
    return keep.length > 0 ? { kind: 'excerpt', keep } : undefined
  },
})
