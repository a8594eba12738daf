// All that a built-in strategy may use of the core, listed by hand. Only what src/kit takes up is public.

export { addTo, tally } from './base/groups.js'
export { type Locale, say } from './base/locale.js'
export { oneOf, tunable, wholeNumber, yesOrNo } from './base/options.js'
export { joinedRanges } from './base/ranges.js'
export { hashOf, isLarge, splitLines } from './base/text.js'
export { stringsOf, stubbableArguments } from './content/call-arguments.js'
export type { ContentKind } from './content/classify.js'
export { CLEANUPS, type Cleanup, clean, RUNNER_TIME, withoutColours } from './content/cleanups.js'
export { type Piece, readDiagnostics } from './content/codecs/diagnostics.js'
export { encodeJson, encodeListing } from './content/codecs/encode.js'
export { encodeFolder, encodeMessages, encodeSearch, withSharedFolder } from './content/codecs/encode-text.js'
export { mostParts } from './content/density.js'
export { unchangedLines } from './content/diff-hunks.js'
export type { Row } from './content/document.js'
export { hardFacts } from './content/hard-facts.js'
export type { Json } from './content/json/object.js'
export { jsonOf } from './content/json/parse.js'
export { minify } from './content/json/value.js'
export { findHttpStatus, findLevel } from './content/log-fields.js'
export { fileOfFinding, isErrorLine, isLogShaped, routineKind, STACK_FRAME, stepKind } from './content/log-line.js'
export { filesPrintedBy } from './content/shell.js'
export { findTimestamp, instantOf, withoutTimes } from './content/timestamps.js'
export { wordsOfTool } from './content/user-input.js'
export { withDigits } from './content/words/numerals.js'
export { essenceOf, fold, holds, sharedWeight, type Terms, termsOf, totalWeight } from './content/words/terms.js'
export { either, REPLACEMENT, WITHDRAWAL } from './content/words/turns.js'
export { argumentText, documentOf, fullText, type Item, perItem, skimOf } from './contract/item.js'
export { type AnchorInput, type Candidate, type Passage, WEIGHTS } from './contract/strategies/anchors.js'
export { type Draft, defineComposer, type Run, type Source } from './contract/strategies/composer.js'
export {
  type Edit,
  type HistoryEntry,
  type HistoryInput,
  indexesOf,
  isInSight,
  type ShownArgument,
  type SpanEdit,
  type StubEdit,
  SUMMARY_OPENING,
} from './contract/strategies/history.js'
export type { KeptLine, Proposal } from './contract/strategies/proposal.js'
export { defineStrategy, type Strategy } from './contract/strategies/strategy.js'
export { keepsLines } from './conversation/wording.js'
export { checkText, pairingOf } from './gate/history.js'
