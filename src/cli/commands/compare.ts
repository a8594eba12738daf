import { statSync } from 'node:fs'
import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import type { PriceSetting } from '../../core/base/cost.js'
import { type Locale, say } from '../../core/base/locale.js'
import { loadExactCounter } from '../../core/base/tokens/exact.js'
import type { Preset } from '../../core/contract/settings.js'
import { KEY_SCHEMAS } from '../../core/policy/schema.js'
import { remembering } from '../../lab/replay/meter.js'
import { ReplayClock, replaySession } from '../../lab/replay/replay.js'
import { caveat, type ReplayReport, reportOf, type SessionReport, sessionReport } from '../../lab/replay/report.js'
import { switchedOffIn } from '../../lab/replay/switched-off.js'
import { formatPercent, formatTable } from '../../lab/table.js'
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
import { eachTranscript, transcriptFiles } from '../transcript-files.js'

interface Flags extends Pick<PolicyFlags, 'locale' | 'set'> {
  readonly prices?: PriceSetting
  readonly contextWindow?: number
  readonly json?: boolean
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
    .action(async (a: string, b: string, paths: string[], { prices, contextWindow, json, ...flags }: Flags) => {
      const clock = new ReplayClock()
      const under = (policy: string, work: (engine: Assembly) => Promise<void>): Promise<void> =>
        withEngine({ ...flags, ...policyNamed(policy) }, work, {
          storage: 'memory',
          services: { clock },
          settings: prices ? { prices } : {},
        })
      await under(a, first =>
        under(b, async second => {
          const [left, right] = await replayBoth(paths, [first, second], clock, contextWindow)
          if (json) printJson({ a: { policy: a, ...left }, b: { policy: b, ...right } })
          else print(`A: ${a}\nB: ${b}\n\n${format(left, right, terminalLocale(first.runtime.policy))}`)
        }),
      )
    })
}

async function replayBoth(
  paths: readonly string[],
  engines: readonly Assembly[],
  clock: ReplayClock,
  contextWindow: number | undefined,
): Promise<[ReplayReport, ReplayReport]> {
  const [files, exact] = [transcriptFiles(paths), await loadExactCounter()]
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

function format(a: ReplayReport, b: ReplayReport, locale: Locale): string {
  type Row = SessionReport | ReplayReport['total']
  const figures = (left: Row, right: Row): string[] => [
    ...(['tokensSaved', 'billSaved'] as const).flatMap(key => [left[key], right[key]].map(formatPercent)),
    ...[left, right].map(row => `${row.starvedSteps}/${row.needySteps}`),
  ]
  const header = say(
    locale,
    'file|tokens saved A|B|bill saved A|B|starved A|B',
    '文件|token 节省 A|B|费用节省 A|B|缺料 A|B',
  )
  const rows = [
    header.split('|'),
    ...a.sessions.map((session, nth) => [session.file, ...figures(session, b.sessions[nth] as Row)]),
    [say(locale, 'total', '合计'), ...figures(a.total, b.total)],
    [say(locale, 'worst session', '最差会话'), '', '', ...[a, b].map(({ total }) => formatPercent(total.worstBill))],
  ]
  const warnings = [a, b].flatMap((report, side) =>
    switchedOffIn(report.sessions, locale).map(line => `${'AB'[side]}: ${line}\n`),
  )
  return `${warnings.join('')}${formatTable(rows, 1)}\n${caveat(locale)}\n`
}
