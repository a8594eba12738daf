import type { Strategy } from '../core/kit.js'
import { asciiAnchors } from './anchors/ascii-anchors.js'
import { manualAnchors } from './anchors/manual-anchors.js'
import { statements } from './anchors/statements.js'
import { zhAnchors } from './anchors/zh-anchors.js'
import { diff } from './diff.js'
import { jsonCsv } from './json-csv.js'
import { lineNumbers } from './line-numbers.js'
import { listing } from './listing.js'
import { logStats } from './log-stats/index.js'
import { messages } from './messages.js'
import { pruner } from './pruner/index.js'
import { repeat } from './repeat.js'
import { repeatLines } from './repeat-lines.js'
import { codeOutline } from './sampling/code-outline.js'
import { headTail } from './sampling/head-tail.js'
import { jsonShape } from './sampling/json-shape.js'
import { tableSample } from './sampling/table-sample.js'
import { sharedFolder } from './shared-folder.js'
import { summarizer } from './summarizer.js'
import { turnCards } from './turn-cards.js'

export const BUILT_IN_STRATEGIES: readonly Strategy[] = [
  repeat,
  jsonShape,
  jsonCsv,
  diff,
  messages,
  listing,
  logStats,
  tableSample,
  codeOutline,
  headTail,
  sharedFolder,
  repeatLines,
  lineNumbers,
  pruner,
  summarizer,
  turnCards,
  manualAnchors,
  zhAnchors,
  asciiAnchors,
  statements,
]
