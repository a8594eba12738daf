import { tally } from '../base/groups.js'
import { withoutBom } from '../base/text.js'
import { isBuildLog } from './build-steps.js'
import { withoutColours } from './cleanups.js'
import { findLevel } from './log-fields.js'
import { isDated, isLogShaped } from './log-line.js'
import { provesLog, repeatsMessages } from './log-proof.js'
import { findTimestamp } from './timestamps.js'

/** What a text is, by its look. `json` covers JSON Lines and text that only starts like JSON; `prose` is the rest. */
export type ContentKind = 'json' | 'diff' | 'listing' | 'log' | 'table' | 'code' | 'prose'

const SAMPLE_LINES = 300
const SAMPLE_CHARS = 2000
const LOG_SHARE = 0.3

const JSON_OPENING =
  /^\s*(?:\{\s*["}]|\[\s*(?:[{\]"]|\[\s*[-\d[{"\]]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:,\s*[-\d"[{tfn]|\]\s*$)))/
export const GREP_MATCH = /^((?:[A-Za-z]:)?[^\s:][^:]{0,400}):\d+:/
const GREP_CONTEXT = /^\S{1,400}-\d+-|^--$/
const DIAGNOSTIC = /^\S+:\d+:(?:\d+: | ?(?:fatal error|error|warning|note)\b)/
const PATH_LINE = /^(?:[A-Za-z]:)?[^\s:"'<>|=,;(][^:"<>|=;\t]*$/
const COMMIT_HEADER = /^(?:\* +)?commit [\da-f]{7,}\b/
const COLUMN_NAMES = /^\s*[A-Za-z_]+(?:(?: {2,}|\t| *\| *)[A-Za-z_]+(?: [A-Za-z_]+)?){2,}$/
const CODE_LINE =
  /[{};]$|^\s*(?:import|from|export|package|def|class|func|fn|pub|const|let|var|return|if|elif|else|for|while|try|except|use|#include|#define|@\w+)\b.*[^.。]$|^\s*(?:\/\/|\/\*)|^\s+\* |^\s*[\w.[\]]+ [-+:]?= \S|^\s*[\w.]+\(.*\)$/

export function classify(text: string, lines: readonly string[]): ContentKind {
  const sample = sampleOf(lines)
  const reaches = (share: number, test: (line: string) => boolean): boolean =>
    sample.length > 0 && holdsFor(share, sample, test)
  if (JSON_OPENING.test(withoutBom(text).slice(0, SAMPLE_CHARS))) {
    if (sample.length > 0 && !reaches(0.5, line => !/^\s*["{}[\]]/.test(line) && isLogShaped(line))) return 'json'
  }
  if (isDiff(lines)) return 'diff'
  if (reaches(0.8, isGrepLine) || reaches(0.9, isPathLine)) return 'listing'
  if (isTable(sample)) return 'table'
  if (isMarkdown(lines) || COMMIT_HEADER.test(sample[0] ?? '')) return 'prose'
  if (isBuildLog(lines, sample)) return 'log'
  const code = sample.filter(line => CODE_LINE.test(line)).length / sample.length
  if (code < 0.4 && (reaches(LOG_SHARE, provesLog) || isFramedAsLog(lines) || repeatsMessages(sample))) return 'log'
  return code >= 0.25 ? 'code' : 'prose'
}

/** Whether at least that share of the lines passes. It stops as soon as that is settled. */
function holdsFor(share: number, lines: readonly string[], test: (line: string) => boolean): boolean {
  let passed = 0
  for (let left = lines.length; left > 0 && passed / lines.length < share; left--) {
    if ((passed + left) / lines.length < share) return false
    if (test(lines[lines.length - left] as string)) passed++
  }
  return passed / lines.length >= share
}

/** Lines from all over the text, without the blank ones, colours and line endings. The first line is always there. */
function sampleOf(lines: readonly string[]): string[] {
  const filled = lines.filter(line => line.length > 40 || line.trim() !== '')
  const step = Math.max(1, filled.length / SAMPLE_LINES)
  const size = Math.min(filled.length, SAMPLE_LINES)
  // An even stride could fall in with a text's own rhythm, and see only some kinds of its lines.
  return Array.from({ length: size }, (_, i) => plain(filled[Math.floor((i + ((i * 0.618) % 1)) * step)] as string))
}

function plain(line: string): string {
  return withoutColours(withoutBom(line).slice(0, SAMPLE_CHARS)).trimEnd()
}

function isDiff(lines: readonly string[]): boolean {
  const firstHunk = lines.findIndex(line => line.includes('@@ -') && /^@@+ -\d/.test(plain(line)))
  if (firstHunk === -1) return false
  if (/^(?:diff |commit \w{7}|From \w{40}|Index: |--- |Only in |@@)/.test(plain(lines[0] as string))) return true
  const rest = lines.slice(firstHunk).map(plain)
  const quoted = lines.some(line => line.startsWith('```'))
  return !quoted && rest.filter(line => /^(?:[-+ ]|@@|diff |index |$)/.test(line)).length >= lines.length * 0.7
}

function isGrepLine(line: string): boolean {
  // A match that the host has put under its file already.
  if (/^Line \d+: /.test(line)) return true
  const path = GREP_MATCH.exec(line)?.[1]
  if (path === undefined) return GREP_CONTEXT.test(line) && !findTimestamp(line.slice(0, 40))
  return /[/\\.]|^[A-Z][a-z]+$/.test(path) && !/(?:^|[ T_[-])\d\d?$|\[/.test(path) && !DIAGNOSTIC.test(line)
}

function isPathLine(line: string): boolean {
  return /[/\\]/.test(line) && PATH_LINE.test(line) && !/^[^/\\]* [^/\\]*[/\\]| \S+ \S+ \S+ /.test(line)
}

function isTable(sample: readonly string[]): boolean {
  const most = (test: (line: string) => boolean): boolean => sample.length === 0 || holdsFor(0.8, sample, test)
  if (most(line => /^\s*[|│+┌├└].*[|│+┐┤┘]$/.test(line))) return true
  const opening = sample.slice(0, 3)
  // Columns aligned under a ruled or capitalised header, as `ps`, `kubectl` and `psql` print them.
  const isRuled = (line: string): boolean => /^[\s|+]*[-=]{2,}(?:[ |+]+[-=]{2,})+[\s|+]*$/.test(line)
  if (opening.some(isRuled) || /^\s*(?:[A-Z%][A-Z_%/()-]* +){2,}[A-Z][A-Z_ ()-]*$/.test(sample[0] ?? '')) return true
  if (COLUMN_NAMES.test(sample[0] ?? '') && most(isDated)) return true
  return [',', '\t', ';', '|'].some(delimiter => isDelimited(sample, delimiter))
}

function isDelimited(sample: readonly string[], delimiter: string): boolean {
  if (sample.filter(line => line.includes(delimiter)).length < sample.length * 0.8) return false
  const widths = sample.map(line => line.replace(/^\s+|"[^"]*"|(?<=:\d\d),(?=\d{3}\b)/g, '').split(delimiter).length)
  const [width, rows] = [...tally(widths)].reduce((a, b) => (b[1] > a[1] ? b : a), [0, 0])
  if (width < 2 || rows < Math.max(3, sample.length * 0.8)) return false
  const first = sample[widths.indexOf(width)] as string
  if (!isLogShaped(first) && !findLevel(first)) return !first.includes(`${delimiter} `) && !first.endsWith(delimiter)
  // Without a header: services separate fields by tabs and bars, but only exports use bare commas and semicolons.
  return (
    ',;'.includes(delimiter) && width > 2 && !first.includes(`${delimiter} `) && !/^[^,;]* [^,;]* [^,;]* /.test(first)
  )
}

/** A document that quotes logs is still a document. */
function isMarkdown(lines: readonly string[]): boolean {
  const opening = lines.slice(0, 10).map(plain)
  if (opening.some(isLogShaped) && !/^#{1,3} /.test(opening[0] ?? '')) return false
  return (
    lines.some(line => line.startsWith('```')) ||
    (/^# /.test(opening[0] ?? '') && lines.some(line => line.startsWith('## ')))
  )
}

/** Logs whose records are long: a terminal capture, a test run, or a few dated records with many lines each. */
function isFramedAsLog(lines: readonly string[]): boolean {
  const opening = lines.slice(0, 5)
  if (opening.some(line => /\x1b\[\?2004h|^=+ test session starts/.test(line))) return true
  const isRecord = (line: string): boolean => findTimestamp(line)?.index === 0 && findLevel(line) !== undefined
  return isRecord(plain(opening[0] ?? '')) && lines.filter(isRecord).length >= 5
}
