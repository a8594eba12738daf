import { say } from '../base/locale.js'
import { isBinary } from '../base/text.js'
import { CLEANUPS, clean } from '../content/cleanups.js'
import { CODECS } from '../content/codecs/codecs.js'
import { readLosslessForm, writeLosslessForm } from '../content/codecs/lossless-form.js'
import type { Envelope } from '../content/envelope.js'
import { finder, hardFacts } from '../content/hard-facts.js'
import { documentIn } from '../content/json/parse.js'
import { sameValues } from '../content/json/value.js'
import { isErrorLine } from '../content/log-line.js'
import type { EntryInput } from '../contract/strategies/entry.js'
import type { LosslessProposal, Proposal } from '../contract/strategies/proposal.js'
import { renderExcerpt } from './excerpt.js'
import { checkGenerated } from './generated.js'
import { demand, Rejection } from './rejection.js'

/** The result that a proposal is about. */
export interface Subject {
  readonly input: EntryInput
  readonly envelope: Envelope
}

/**
 * Checks a proposal against the promise of its kind, and returns the text for the model: the marker and the rewrite
 * inside the host's wrapping.
 *
 * @throws Rejection if the promise does not hold.
 */
export function admit(proposal: Proposal, { input, envelope }: Subject, marker: string): string {
  const wrap = (body: string): string => {
    demand(!isBinary(body), 'it is not well-formed text')
    return `${envelope.head}${marker}\n${body}${envelope.tail}`
  }
  switch (proposal.kind) {
    case 'exact':
    case 'same-values': {
      const codec = CODECS.get(proposal.codec)
      demand(codec?.kind === proposal.kind, `it names no codec of the kind ${proposal.kind}`)
      const text = wrap(writeLosslessForm(proposal.codec, codec, proposal.text, envelope.tail, input.locale))
      checkDecoding(text, proposal, { input, envelope })
      return text
    }
    case 'pointer':
      demand(
        proposal.target !== undefined && proposal.target === input.identicalTo,
        'its target is not identical and in sight',
      )
      return wrap(pointerText(input))
    case 'excerpt': {
      const { text, whole } = renderExcerpt(proposal, input)
      // The unchanged lines of a diff are source code, not reports of errors.
      if (proposal.gaps !== 'count')
        checkHardFacts(
          text,
          input.lines.filter((_, index) => !whole.has(index)),
          input,
        )
      return wrap(text)
    }
    case 'generated':
      demand(typeof proposal.text === 'string', 'it has no text')
      checkGenerated(proposal.text, input.text)
      checkHardFacts(proposal.text, input.lines, input)
      return wrap(`${say(input.locale, '[summary, not the original text]', '[摘要，并非原文]')}\n${proposal.text}`)
    default:
      throw new Rejection('it declares no known kind: exact, same-values, pointer, excerpt or generated')
  }
}

/** Decodes the very text that the model will get, the way `expand` will. */
function checkDecoding(text: string, { kind }: LosslessProposal, { input, envelope }: Subject): void {
  let form: ReturnType<typeof readLosslessForm>
  try {
    form = readLosslessForm(text)
  } catch {
    throw new Rejection('it does not decode')
  }
  demand(form.head === envelope.head && form.tail === envelope.tail, 'it cannot be told from its wrapping')
  if (kind === 'exact' || typeof form.decoded === 'string') {
    demand(form.decoded === input.text, 'it does not decode to the same bytes')
    return
  }
  const source = documentIn(input)
  demand(source && (source.isLines || !input.partial), 'the source is not a whole JSON document')
  demand(
    source.isLines === form.decoded.isLines && sameValues(source.value, form.decoded.value),
    'it does not decode to the same values',
  )
}

function checkHardFacts(shown: string, hidden: readonly string[], { content }: EntryInput): void {
  // In source code and data, a line that names an error does not report one.
  if (content === 'code' || content === 'json') return
  const isShown = finder(shown, hardFacts)
  for (const line of new Set(hidden)) {
    const cleaned = clean(line, CLEANUPS)
    if (!isErrorLine(cleaned)) continue
    demand(hardFacts(cleaned).every(isShown), 'it drops a path, command, version or URL that stands on an error line')
  }
}

function pointerText({ locale, lines }: EntryInput): string {
  const opening = (lines.find(line => line.trim() !== '') ?? '').trim().slice(0, 60).toWellFormed()
  return say(
    locale,
    `[identical to an earlier result above, which starts: ${opening}]`,
    `[与上文的一条结果完全相同，其开头为：${opening}]`,
  )
}
