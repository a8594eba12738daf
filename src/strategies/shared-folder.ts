import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, encodeFolder } from '../core/kit.js'

/** Lines that an agent may copy into an edit: numbered or matched source, a patch, Markdown, a statement. */
const SOURCE = [
  /^\s{0,20}(?:Line )?\d{1,9}(?:[:→]|-(?!\d)| \|)/,
  /^[^\s:]{1,400}(?::\d{1,9}:|-\d{1,9}-|\.\w{1,12}:(?!\d*\r?$))/,
  /^[-*#>] |^[+|]/,
  /[;{}\\]\r?$/,
]
/** What only a document or a script has. */
const AUTHORED = /^(?:```|#!|#{1,6} \S{1,200} )/
/** The share of its lines that must name the folder for a text to be about files. */
const LEAST_SHARE = 0.3

/** Rows about files, as `wc`, `du`, `ls -l`, `git status` and test runners print them, with their folder said once. */
export const sharedFolder: Strategy = defineStrategy({
  name: 'shared-folder',
  phase: 'entry',
  priority: 90,
  propose({ content, lines, text }): Proposal | undefined {
    if (content === 'json' || content === 'diff' || content === 'code') return undefined
    if (lines.some(line => AUTHORED.test(line))) return undefined
    const form = encodeFolder(text, line => !SOURCE.some(pattern => pattern.test(line)))
    const changed =
      form?.text.split('\n').filter((line, index) => index > 0 && line !== '' && line !== lines[index - 1]) ?? []
    return changed.length >= lines.filter(line => line.trim() !== '').length * LEAST_SHARE ? form : undefined
  },
})
