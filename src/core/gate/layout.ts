import type { Cleanup } from '../content/cleanups.js'
import { CLEANUPS, clean } from '../content/cleanups.js'
import { CODECS } from '../content/codecs/codecs.js'
import { isCutLine } from '../content/envelope.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { ExcerptProposal, KeptLine, LosslessProposal, Proposal } from '../contract/strategies/proposal.js'
import { demand, Rejection } from './rejection.js'

/** What stands for the source's lines from `from` up to but not including `to`. */
export type Piece = { readonly from: number; readonly to: number } & (
  | { readonly as: 'kept'; readonly note: KeptLine['note']; readonly spans: KeptLine['spans'] }
  | { readonly as: 'gap' }
  | { readonly as: 'pointer'; readonly target: string }
  | { readonly as: 'run'; readonly text: string }
  | ({ readonly as: 'coded' } & LosslessProposal)
  | { readonly as: 'generated'; readonly text: string }
)

export interface ExcerptStyle {
  readonly gaps: 'range' | 'count'
  readonly cleanups: readonly Cleanup[]
  readonly statistics: string | undefined
}

/** A rewrite in terms of the original's lines, so that the gate always checks against the original. */
export interface Layout {
  /** They cover each line once, in order. */
  readonly pieces: readonly Piece[]
  /** How kept lines and gaps are shown, if it is an excerpt. */
  readonly excerpt?: ExcerptStyle
  /** The result has other parts, so the legend says which lines this one stands for. */
  readonly isOneOfSeveral?: boolean
}

/** @throws Rejection if the proposal is malformed. Whether it keeps its promise is for the gate to say. */
export function layoutOf(proposal: Proposal, { lines }: EntryInput): Layout {
  const all = { from: 0, to: lines.length }
  switch (proposal.kind) {
    case 'exact':
    case 'same-values': {
      const { kind, codec, text } = proposal
      demand(
        CODECS.get(codec)?.kind === kind,
        `it names no codec of the kind ${kind}`,
        'Propose an excerpt, since only the built-in codecs can be decoded',
      )
      return { pieces: [{ ...all, as: 'coded', kind, codec, text }] }
    }
    case 'pointer':
      return { pieces: [{ ...all, as: 'pointer', target: proposal.target }] }
    case 'generated':
      demand(typeof proposal.text === 'string', 'it has no text', 'Give "text" as a string')
      return { pieces: [{ ...all, as: 'generated', text: proposal.text }] }
    case 'excerpt':
      return { excerpt: styleOf(proposal), pieces: piecesOf(proposal, lines) }
    default:
      throw new Rejection('it declares no known kind: exact, same-values, pointer, excerpt or generated')
  }
}

function styleOf({ gaps, cleanups, statistics }: ExcerptProposal): ExcerptStyle {
  demand(
    (cleanups ?? []).every(cleanup => CLEANUPS.includes(cleanup)),
    'it names an unknown clean-up',
    `Choose among ${CLEANUPS.join(', ')}`,
  )
  return { gaps: gaps === 'count' ? gaps : 'range', cleanups: cleanups ?? [], statistics }
}

function piecesOf({ keep, gaps }: ExcerptProposal, lines: readonly string[]): Piece[] {
  demand(Array.isArray(keep), 'its "keep" is no list', 'Give the indexes of the lines that stay')
  const pieces: Piece[] = []
  let next = 0
  for (const entry of keep) {
    const { index, note, spans }: KeptLine = typeof entry === 'number' ? { index: entry } : entry
    if (typeof index !== 'number' || typeof lines[index] !== 'string')
      throw new Rejection(
        `it keeps a line that the source does not have, at keep[${keep.indexOf(entry)}]`,
        '"keep" takes indexes into "lines", from 0',
      )
    if (index < next)
      throw new Rejection(`its lines are out of order, at lines[${index}]`, 'Sort "keep", and name each line once')
    demand(!spans || gaps !== 'count', 'it cuts into a line of a diff', 'Leave "spans" out')
    pieces.push(...gapsOf(lines, next, index))
    next = index + 1
    pieces.push({ from: index, to: next, as: 'kept', note, spans })
  }
  return pieces.concat(gapsOf(lines, next, lines.length))
}

/** The line at which a host cut the text always stays, or the excerpt would pass for one of the whole. */
function gapsOf(lines: readonly string[], start: number, end: number): Piece[] {
  const pieces: Piece[] = []
  let from = start
  for (let index = start; index <= end; index++) {
    if (index < end && !isCutLine(lines[index] as string)) continue
    if (index > from) pieces.push({ from, to: index, as: 'gap' })
    from = index + 1
    if (index < end) pieces.push({ from: index, to: from, as: 'kept', note: undefined, spans: undefined })
  }
  return pieces
}

/** The piece shows its one line just as the source has it. */
export function isWordForWord(piece: Piece, { excerpt }: Layout, { lines }: EntryInput): boolean {
  const line = lines[piece.from] as string
  return piece.as === 'kept' && !piece.note && !piece.spans && clean(line, excerpt?.cleanups ?? []) === line
}
