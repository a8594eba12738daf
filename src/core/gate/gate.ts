import { isBinary } from '../base/text.js'
import { CLEANUPS, clean } from '../content/cleanups.js'
import { readLosslessForm } from '../content/codecs/lossless-form.js'
import type { Wrapping } from '../content/envelope.js'
import { innerTail, wrap } from '../content/envelope.js'
import { finder, hardFacts } from '../content/hard-facts.js'
import { jsonOf } from '../content/json/parse.js'
import { sameValues } from '../content/json/value.js'
import { isErrorLine } from '../content/log-line.js'
import type { SourceName } from '../contract/strategies/composer.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { LosslessProposal, Proposal } from '../contract/strategies/proposal.js'
import { checkGenerated } from './generated.js'
import { checkContext } from './hunks.js'
import type { Layout } from './layout.js'
import { layoutOf } from './layout.js'
import { demand, Rejection } from './rejection.js'
import { render } from './render.js'

/** The result that a proposal is about. */
export interface Subject {
  readonly input: EntryInput
  readonly envelope: Wrapping
  /** How a reader finds the input's `identicalTo`. */
  readonly twin?: SourceName | undefined
}

/**
 * Checks a proposal against the promise of its kind, and returns the text for the model: the marker and the rewrite
 * inside the host's wrapping.
 *
 * @throws Rejection if the promise does not hold.
 */
export function admit(proposal: Proposal, { input, envelope, twin }: Subject, marker: string): string {
  const layout = layoutOf(proposal, input)
  const body = render(layout, input, innerTail(envelope), twin)
  demand(!isBinary(body), 'it is not well-formed text', 'Cut text between characters, and leave out NUL')
  const inner = `${marker}\n${body}`
  const text = wrap(envelope, inner)
  for (const piece of layout.pieces) {
    if (piece.as === 'coded') checkDecoding(envelope.quoted ? inner : text, piece, { input, envelope })
    if (piece.as === 'pointer')
      demand(
        piece.target !== undefined && piece.target === input.identicalTo,
        'its target is not identical and in sight',
        'Point only at "identicalTo"',
      )
    if (piece.as === 'generated') {
      checkGenerated(piece.text, input.text)
      checkHardFacts(piece.text, input.lines.slice(piece.from, piece.to), input)
    }
  }
  if (layout.excerpt) checkExcerpt(layout, body, input)
  return text
}

function checkExcerpt({ pieces, excerpt }: Layout, shown: string, input: EntryInput): void {
  const hiding = pieces.filter(piece => piece.as === 'gap' || (piece.as === 'kept' && piece.spans))
  if (excerpt?.gaps !== 'count') {
    checkHardFacts(
      shown,
      hiding.flatMap(({ from, to }) => input.lines.slice(from, to)),
      input,
    )
    return
  }
  // The unchanged lines of a diff are source code, not reports of errors.
  checkContext(
    input.lines,
    hiding.flatMap(({ from, to }) => Array.from({ length: to - from }, (_, nth) => from + nth)),
  )
}

/** Decodes the very text that the model will get, the way `expand` will. */
function checkDecoding(text: string, { kind }: LosslessProposal, { input, envelope }: Subject): void {
  let form: ReturnType<typeof readLosslessForm>
  try {
    form = readLosslessForm(text)
  } catch {
    throw new Rejection('it does not decode')
  }
  demand(
    form.head === (envelope.quoted ? '' : envelope.head) && form.tail === innerTail(envelope),
    'it cannot be told from its wrapping',
  )
  if (kind === 'exact' || typeof form.decoded === 'string') {
    demand(form.decoded === input.text, 'it does not decode to the same bytes')
    return
  }
  const source = jsonOf(input)
  demand(source && (source.isLines || !input.partial), 'the source is not a whole JSON document')
  demand(
    source.isLines === form.decoded.isLines && sameValues(source.value, form.decoded.value),
    'it does not decode to the same values',
  )
}

function checkHardFacts(shown: string, hidden: readonly string[], { content, lines }: EntryInput): void {
  // In source code and data, a line that names an error does not report one.
  if (content === 'code' || content === 'json') return
  const isShown = finder(shown, hardFacts)
  for (const line of new Set(hidden)) {
    const cleaned = clean(line, CLEANUPS)
    if (!isErrorLine(cleaned)) continue
    if (hardFacts(cleaned).every(isShown)) continue
    throw new Rejection(
      `it drops a path, command, version or URL that stands on an error line, lines[${lines.indexOf(line)}]`,
      'Keep that line, or propose nothing',
    )
  }
}
