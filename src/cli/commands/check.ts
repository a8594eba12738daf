import { statSync } from 'node:fs'
import type { Command } from 'commander'
import { inputError } from '../../core/base/errors.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { LostPremise } from '../../core/contract/strategies/anchors.js'
import { decodeWritten, encodingOf, readAsGbk } from '../../files/saved-text.js'
import { readCompaction } from '../../formats/messages/compaction.js'
import type { RecordedCompaction, Transcript } from '../../formats/transcripts/transcript.js'
import { describePremise } from '../../sinks/warnings.js'
import { readAnchors } from '../../stores/anchor-file.js'
import { checkAnchorLists } from '../../upkeep/check-anchor-lists.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson, readInput, reading, tell } from '../io.js'
import { holdsNo, loadTranscript } from '../transcript-files.js'

interface Flags extends PolicyFlags {
  readonly summary?: string
  readonly anchors?: string
  readonly json?: boolean
}

export function addCheck(program: Command): void {
  withConfigFlags(program.command('check'))
    .description('name the premises that a summary lost, and with --json give the notice; stores nothing')
    .argument('[session]', 'a transcript (default: standard input)', '-')
    .option('--summary <file>', "the summary (default: the transcript's own last compaction)")
    .option('--anchors <file>', 'a list of anchors, in place of the usual ones')
    .option('--json', 'print the report as JSON')
    .action(async (file: string, flags: Flags) => {
      const { anchors } = flags
      if (file === '-' && flags.summary === '-')
        throw inputError({
          en: 'the session and the summary cannot both be standard input',
          zh: '会话和摘要不能都来自标准输入',
        })
      // A list that was named must be readable; the usual ones are only reported.
      if (anchors !== undefined && reading(anchors, () => statSync(anchors))) readAnchors(anchors)
      const transcript = await loadTranscript(file)
      if (transcript.steps.length === 0) throw inputError(holdsNo('messages', file, transcript))
      const { hidden, summary, history, isGbk } = await compactionOf(transcript, flags.summary)
      const settings = { guard: 'warn', ...(anchors !== undefined && { anchorsFile: anchors }) } as const
      await withEngine(
        flags,
        async engine => {
          const locale = terminalLocale(engine.runtime.policy)
          if (isGbk) tell(readAsGbk(flags.summary === '-' ? 'stdin' : String(flags.summary))[locale])
          const doubts = (await checkAnchorLists(engine)).filter(({ status }) => status === 'warning')
          for (const { text } of doubts) tell(text[locale])
          const { lost, warning = '' } = await engine
            .session('check')
            .compacted(readCompaction({ format: 'chat', hidden, summary, kept: history }))
          if (flags.json) printJson({ lost, notice: warning })
          else print(formatLost(lost, locale))
        },
        { storage: 'memory', settings },
      )
    })
}

async function compactionOf(
  { steps }: Transcript,
  summaryFile: string | undefined,
): Promise<RecordedCompaction & { readonly isGbk?: boolean }> {
  if (summaryFile !== undefined) {
    const hidden = steps.flatMap(step => ('message' in step ? [step.message] : []))
    const bytes = await readInput(summaryFile)
    return { hidden, history: [], summary: decodeWritten(bytes, summaryFile), isGbk: encodingOf(bytes) === 'gb18030' }
  }
  const last = steps.findLast(step => 'summary' in step)
  if (!last)
    throw inputError({
      en: 'the transcript holds no compaction; give a summary with --summary',
      zh: '会话记录里没有压缩；请用 --summary 给出摘要',
    })
  return last
}

function formatLost(lost: readonly LostPremise[], locale: Locale): string {
  if (lost.length === 0) return say(locale, 'No lost premise was found.\n', '没有发现丢失的前提。\n')
  return lost.map(premise => `- ${describePremise(premise, locale)}\n`).join('')
}
