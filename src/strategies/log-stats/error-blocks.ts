import { routineKind, STACK_FRAME } from '../../core/kit.js'
import { bodyOf, type LogLine } from './lines.js'

/** An error line and what belongs to it, as indexes from `from` up to but not including `to`. */
export interface Block {
  readonly from: number
  readonly to: number
}

/** Past this many lines that are not stack frames, what follows an error is ordinary output again. */
const LONGEST_EXPLANATION = 300
const TEST_SECTION = /^_+ .+ _+$/
const SECTION_END = /^(?:_+ [^_].* _+|={3,}.*|-{3,} Captured .*)$/
const EXPLANATION =
  /^(?:E {2}|> |\d+ +\||[-+] |[Ee]xpected|[Aa]ctual|Received|assertion|note:|help:|During handling of|The above exception|\S+:\d+(?::\d+)?: (?:note|附注))/

export function errorBlocks(lines: readonly LogLine[]): Block[] {
  const blocks: Block[] = []
  for (let from = 0; from < lines.length; from++) {
    if (!lines[from]?.isError) continue
    const to = blockEnd(lines, from)
    blocks.push({ from, to })
    from = to - 1
  }
  return blocks
}

/** Joins the blocks that overlap, and puts all in order. */
export function joined(blocks: readonly Block[]): Block[] {
  const apart: Block[] = []
  for (const block of blocks.toSorted((a, b) => a.from - b.from)) {
    const last = apart.at(-1)
    if (last && block.from < last.to) apart[apart.length - 1] = { from: last.from, to: Math.max(last.to, block.to) }
    else apart.push(block)
  }
  return apart
}

export function indexesIn({ from, to }: Block): number[] {
  return Array.from({ length: to - from }, (_, offset) => from + offset)
}

function blockEnd(lines: readonly LogLine[], from: number): number {
  const opener = lines[from] as LogLine
  const inSection = TEST_SECTION.test(bodyOf(opener))
  let inTraceback = opener.text.includes('Traceback (most recent')
  let [end, explained] = [from + 1, 0]
  for (let index = end; index < lines.length && explained < LONGEST_EXPLANATION; index++) {
    const line = lines[index] as LogLine
    const body = bodyOf(line)
    if (body.trim() === '') {
      if (index - end >= 2) break
      continue
    }
    const isFrame = STACK_FRAME.test(body) || /^\t\S+\.go:\d/.test(bodyOf(lines[index + 1]))
    // Python names the exception after its frames, at the margin.
    const belongs = inSection
      ? !SECTION_END.test(body) && (/^\s/.test(body) || !routineKind(body))
      : isFrame || inTraceback || continues(opener, line)
    if (!belongs) break
    inTraceback = body.includes('Traceback (most recent') || (inTraceback && /^\s/.test(body))
    if (!isFrame) explained++
    end = index + 1
  }
  return end
}

function continues(opener: LogLine, line: LogLine): boolean {
  const [first, body] = [bodyOf(opener), bodyOf(line)]
  if (routineKind(body)) return false
  if (opener.ownTime !== undefined && line.ownTime !== undefined && body === line.text) return false
  // In a service's log, a line with neither time nor level is part of the record before it.
  if (opener.ownTime !== undefined && line.ownTime === undefined && line.level === undefined) return true
  const [outer, inner] = [first.search(/\S/), body.search(/\S/)]
  if (line.isError && inner <= outer) return false
  return inner > outer || (inner > 0 && inner === outer && line.level === undefined) || EXPLANATION.test(body)
}
