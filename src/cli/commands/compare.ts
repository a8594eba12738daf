import { statSync } from 'node:fs'
import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import type { PriceSetting } from '../../core/base/cost.js'
import { loadExactCounter } from '../../core/base/tokens/exact.js'
import type { Preset } from '../../core/contract/settings.js'
import { KEY_SCHEMAS } from '../../core/policy/schema.js'
import { comparePage } from '../../lab/pages/trade-offs.js'
import { comparisonRows, comparisonWarnings } from '../../lab/replay/comparison.js'
import { remembering } from '../../lab/replay/meter.js'
import { ReplayClock, replaySession } from '../../lab/replay/replay.js'
import { caveat, type ReplayReport, reportOf, type SessionReport, sessionReport } from '../../lab/replay/report.js'
import { formatTable } from '../../lab/table.js'
import {
  contextWindowOption,
  localeOption,
  type PolicyFlags,
  pricesOption,
  setOption,
  terminalLocale,
  withEngine,
} from '../engine.js'
import { print, printJson } from '../io.js'
import { checkPageName, htmlOption, type PageFlag, wasPrinted } from '../page-flag.js'
import { eachTranscript, type TranscriptFile, transcriptFiles } from '../transcript-files.js'

interface Flags extends Pick<PolicyFlags, 'locale' | 'set'> {
  readonly prices?: PriceSetting
  readonly contextWindow?: number
  readonly json?: boolean
  readonly html?: PageFlag
}

const PRESETS = KEY_SCHEMAS.extends.enum ?? []

/** A preset stands alone, without the user's file or variables. A file of its name comes first. */
function policyNamed(name: string): PolicyFlags {
  const isPreset = PRESETS.includes(name) && !statSync(name, { throwIfNoEntry: false })?.isFile()
  return isPreset ? { config: false, preset: name as Preset } : { config: name }
}

export function addCompare(program: Command): void {
  program
    .command('compare')
    .description('replay recorded sessions under two policies, side by side; stores nothing')
    .argument('<a>', `a policy file, or a preset: ${PRESETS.join(', ')}`)
    .argument('<b>', 'another')
    .argument('[transcripts...]', 'files or folders (default: standard input)')
    .addOption(pricesOption())
    .addOption(contextWindowOption())
    .addOption(setOption())
    .addOption(localeOption())
    .option('--json', 'print both reports as JSON')
    .addOption(htmlOption())
    .action(async (a: string, b: string, paths: string[], { prices, contextWindow, json, html, ...flags }: Flags) => {
      checkPageName(html)
      const files = transcriptFiles(paths)
      const clock = new ReplayClock()
      const under = (policy: string, work: (engine: Assembly) => Promise<void>): Promise<void> =>
        withEngine({ ...flags, ...policyNamed(policy) }, work, {
          storage: 'memory',
          services: { clock },
          settings: prices ? { prices } : {},
        })
      await under(a, first =>
        under(b, async second => {
          const reports = await replayBoth(files, [first, second], clock, contextWindow)
          const locale = terminalLocale(first.runtime.policy)
          if (wasPrinted(html, () => comparePage(reports, [first.loaded(), second.loaded()], locale))) return
          if (json) return printJson({ a: { policy: a, ...reports[0] }, b: { policy: b, ...reports[1] } })
          const figures = formatTable(comparisonRows(reports, locale), 1)
          print(
            [...comparisonWarnings(reports, locale), `A: ${a}`, `B: ${b}`, '', figures, caveat(locale), ''].join('\n'),
          )
        }),
      )
    })
}

async function replayBoth(
  files: readonly TranscriptFile[],
  engines: readonly Assembly[],
  clock: ReplayClock,
  contextWindow: number | undefined,
): Promise<[ReplayReport, ReplayReport]> {
  const exact = await loadExactCounter()
  const sessions: [SessionReport[], SessionReport[]] = [[], []]
  const unreadable = await eachTranscript(files, async (transcript, file, show) => {
    const counter = remembering(exact)
    for (const [side, engine] of engines.entries()) {
      const replay = await replaySession(transcript, {
        engine,
        clock,
        counter,
        contextWindow,
        onStep: share => show((side + share) / 2),
      })
      sessions[side]?.push(sessionReport(file, transcript, replay))
    }
  })
  return [reportOf(sessions[0], unreadable), reportOf(sessions[1], unreadable)]
}
