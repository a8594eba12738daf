import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { type Command, Option } from 'commander'
import type { Assembly, GuardOptions } from '../../compose.js'
import { POLICY_FILE } from '../../config/load.js'
import type { PriceSetting } from '../../core/base/cost.js'
import { InputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import { loadExactCounter } from '../../core/base/tokens/exact.js'
import { requestsIn, type Transcript } from '../../formats/transcripts/transcript.js'
import { page, paragraph } from '../../lab/pages/page.js'
import { tunePage } from '../../lab/pages/trade-offs.js'
import { editedPolicy } from '../../lab/tuning/policy-text.js'
import { tunedEdits, tunedHeader, tuningText } from '../../lab/tuning/report.js'
import type { Goal } from '../../lab/tuning/search.js'
import { LEAST_DATA, tune, usable } from '../../lab/tuning/tune.js'
import {
  contextWindowOption,
  guardOptions,
  numberOption,
  type PolicyFlags,
  pricesOption,
  terminalLocale,
  withEngine,
  withPolicyFlags,
} from '../engine.js'
import { print, printJson, writing } from '../io.js'
import { checkPageName, htmlOption, type PageFlag, wasPrinted } from '../page-flag.js'
import { progressBar } from '../progress.js'
import { eachTranscript, transcriptFiles } from '../transcript-files.js'

const TUNED_FILE = 'strategies.tuned.yml'

interface Flags extends PolicyFlags {
  readonly goal: 'bill' | 'tokens'
  readonly maxStarved: number
  readonly trials: number
  readonly prices?: PriceSetting
  readonly contextWindow?: number
  readonly out?: string
  readonly always?: boolean
  readonly force?: boolean
  readonly json?: boolean
  readonly html?: PageFlag
}

export function addTune(program: Command): void {
  withPolicyFlags(program.command('tune'))
    .description('search the options for the lowest bill on recorded sessions, and write the policy that wins')
    .argument('<transcripts...>', 'files or folders')
    .addOption(new Option('--goal <what>', 'what to bring down').choices(['bill', 'tokens']).default('bill'))
    .addOption(numberOption('--max-starved <percent>', 'the most steps that may miss something they used', 5, 100))
    .addOption(numberOption('--trials <count>', 'the most policies to try', 20, 10_000))
    .addOption(pricesOption())
    .addOption(contextWindowOption())
    .option('--out <file>', `where to write (default: ${POLICY_FILE}, or ${TUNED_FILE} beside the policy in force)`)
    .option('--always', `write the winner even if it fails a test (default: to ${TUNED_FILE})`)
    .option('--force', 'replace an existing file')
    .option('--json', 'print the report as JSON')
    .addOption(htmlOption())
    .action(async (paths: string[], flags: Flags) => {
      checkPageName(flags.html)
      const options = { storage: 'memory', settings: flags.prices ? { prices: flags.prices } : {} } as const
      await withEngine(flags, async engine => run(paths, flags, engine, await guardOptions(flags, options)), options)
    })
}

async function run(paths: readonly string[], flags: Flags, engine: Assembly, options: GuardOptions): Promise<void> {
  const loaded = engine.loaded()
  const locale = terminalLocale(loaded.policy)
  // A running host would take up an edit of the policy in force at once, before anyone has read it.
  const inForceAt = resolve(loaded.file ?? POLICY_FILE)
  const out = resolve(flags.out ?? (loaded.file || flags.always ? join(dirname(inForceAt), TUNED_FILE) : inForceAt))
  if (existsSync(out) && !flags.force) throw new InputError(`${out} exists already; --force replaces it`)
  if (!existsSync(dirname(out))) throw new InputError(`there is no folder ${dirname(out)}`)
  const all: Transcript[] = []
  await eachTranscript(transcriptFiles(paths), async transcript => void all.push(transcript))
  const transcripts = usable(all)
  const requests = transcripts.reduce((sum, transcript) => sum + requestsIn(transcript), 0)
  if (transcripts.length < LEAST_DATA.transcripts || requests < LEAST_DATA.requests) {
    const [has, needs] = [[transcripts.length, requests], Object.values(LEAST_DATA)]
    const text = say(
      locale,
      `Too little data: ${has[0]} distinct session(s) with ${has[1]} requests. Tuning needs ${needs[0]} with ${needs[1]}, as some are held back to judge the winner. Nothing was written.\n`,
      `数据太少：${has[0]} 个不同的会话，共 ${has[1]} 次请求。调优至少需要 ${needs[0]} 个会话、${needs[1]} 次请求，因为要留出一部分来检验结果。未写入文件。\n`,
    )
    const title = say(locale, 'Density Guard tuning', 'Density Guard 调优')
    if (wasPrinted(flags.html, () => page(title, [paragraph(text, 'lead')], locale))) return
    return flags.json
      ? printJson({ verdict: 'too-little-data', sessions: has[0], requests, written: null })
      : print(text)
  }

  const goal: Goal = { saving: flags.goal === 'bill' ? 'billSaved' : 'tokensSaved', maxStarved: flags.maxStarved }
  const [progress, counter] = [progressBar(), await loadExactCounter()]
  const tuning = await tune({
    transcripts,
    options,
    loaded,
    goal,
    mostTrials: flags.trials,
    counter,
    contextWindow: flags.contextWindow,
    onProgress: progress.show,
  }).finally(progress.end)
  const written = tuning.verdict === 'better' || flags.always ? out : null
  if (written) {
    // Rules from a flag come after those of the file, and do not replace them.
    const flagged = { ...options.settings, ...(options.settings?.rules && { rules: loaded.policy.rules }) }
    const policy = editedPolicy(loaded.file, dirname(out), tunedEdits(tuning, flagged, loaded.parts.strategies))
    writing(out, () => writeFileSync(out, tunedHeader(tuning, goal, policy) + policy))
  }
  // A workspace's file hides the home folder's.
  const found = [resolve(POLICY_FILE), join(engine.home, POLICY_FILE)].find(existsSync)
  const place = flags.config === undefined ? (found ?? inForceAt) : inForceAt
  const file = written ? { path: written, inForceAt: place } : undefined
  if (wasPrinted(flags.html, () => tunePage(tuning, goal, file, loaded, locale))) return
  if (flags.json) printJson({ ...tuning, goal, written, inForce: written === place })
  else print(tuningText(tuning, goal, file, locale))
}
