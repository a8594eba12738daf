import { closeSync, openSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import type { PriceSetting } from '../../core/base/cost.js'
import { InputError } from '../../core/base/errors.js'
import { loadExactCounter } from '../../core/base/tokens/exact.js'
import { replayPage } from '../../lab/pages/replay-page.js'
import { remembering } from '../../lab/replay/meter.js'
import { replayOtherwise } from '../../lab/replay/otherwise.js'
import { ReplayClock, replaySession } from '../../lab/replay/replay.js'
import {
  type ReplayReport,
  reportNotes,
  reportOf,
  reportRows,
  type SessionReport,
  sessionReport,
} from '../../lab/replay/report.js'
import { switchedOffIn } from '../../lab/replay/switched-off.js'
import { priceLines } from '../../lab/replay/terms.js'
import { formatTable } from '../../lab/table.js'
import {
  contextWindowOption,
  type PolicyFlags,
  pricesOption,
  terminalLocale,
  withEngine,
  withPolicyFlags,
} from '../engine.js'
import { print, printJson, writing } from '../io.js'
import { checkPageName, htmlOption, type PageFlag, wasPrinted } from '../page-flag.js'
import { eachTranscript, type TranscriptFile, transcriptFiles } from '../transcript-files.js'

interface Flags extends PolicyFlags {
  readonly prices?: PriceSetting
  readonly contextWindow?: number
  readonly requests?: string
  readonly sinks?: boolean
  readonly json?: boolean
  readonly html?: PageFlag
}

export function addReplay(program: Command): void {
  withPolicyFlags(program.command('replay'))
    .description('report what the policy would have made of recorded sessions; stores nothing')
    .argument('[transcripts...]', 'files or folders (default: standard input)')
    .addOption(pricesOption())
    .addOption(contextWindowOption())
    .option('--requests <file>', 'write each request as a line of JSON')
    .option('--sinks', "feed the policy's own sinks with the replay's events")
    .option('--json', 'print the report as JSON')
    .addOption(htmlOption())
    .action(async (paths: string[], flags: Flags) => {
      checkPageName(flags.html)
      const files = transcriptFiles(paths)
      for (const output of [flags.requests, flags.html]) refuseToOverwrite(output, files)
      const clock = new ReplayClock()
      const work = async (engine: Assembly): Promise<void> => {
        engine.on('failure', ({ part }) => {
          if (part.startsWith('sink ')) process.exitCode = 1
        })
        const report = await replayAll(files, engine, clock, flags)
        const locale = terminalLocale(engine.runtime.policy)
        if (wasPrinted(flags.html, () => replayPage(report, engine.loaded(), locale))) return
        if (flags.json) printJson(report)
        else
          print(
            `${[
              ...switchedOffIn(report.sessions, locale),
              formatTable(reportRows(report, locale), 2),
              ...priceLines(
                report.sessions.flatMap(({ priced }) => priced),
                locale,
              ),
              ...reportNotes(report, locale),
            ].join('\n')}\n`,
          )
      }
      await withEngine(flags, work, {
        storage: 'memory',
        services: { clock },
        settings: { ...(flags.prices && { prices: flags.prices }) },
      })
    })
}

function refuseToOverwrite(output: string | true | undefined, files: readonly TranscriptFile[]): void {
  if (typeof output !== 'string') return
  if (files.some(({ path }) => resolve(path) === resolve(output)))
    throw new InputError(`${output} is a transcript to replay, and is not overwritten`)
}

async function replayAll(
  files: readonly TranscriptFile[],
  engine: Assembly,
  clock: ReplayClock,
  { requests: requestsFile, contextWindow, sinks }: Flags,
): Promise<ReplayReport> {
  const counter = await loadExactCounter()
  const output =
    requestsFile === undefined ? undefined : writing(requestsFile, () => openSync(requestsFile, 'w', 0o600))
  const onRequest =
    output === undefined ? undefined : (request: object): void => writeFileSync(output, `${JSON.stringify(request)}\n`)
  const sessions: SessionReport[] = []
  try {
    const unreadable = await eachTranscript(files, async (transcript, file, onStep) => {
      const tools = { engine, clock, counter: remembering(counter), onStep, onRequest, contextWindow }
      const replay = await replaySession(transcript, tools)
      // A second replay would tell the sinks of a session that never was.
      const otherwise = sinks ? undefined : await replayOtherwise(transcript, replay, tools)
      sessions.push(sessionReport(file, transcript, replay, otherwise))
    })
    return reportOf(sessions, unreadable)
  } finally {
    if (output !== undefined) closeSync(output)
  }
}
