import type { PriceSetting } from '../core/base/cost.js'
import { InputError } from '../core/base/errors.js'
import { say } from '../core/base/locale.js'
import { printable } from '../core/base/text.js'
import { loadExactCounter } from '../core/base/tokens/exact.js'
import { statusLines } from '../core/contract/limits.js'
import { statusOf } from '../core/state/ledger/status.js'
import { readTranscript } from '../formats/transcripts/read.js'
import { requestsIn, type Transcript } from '../formats/transcripts/transcript.js'
import { sessionsCalled } from '../hosts/proxy/caller.js'
import { remembering } from '../lab/replay/meter.js'
import { ReplayClock } from '../lab/replay/replay.js'
import { reportNotes, reportOf, reportRows, sessionReport } from '../lab/replay/report.js'
import { switchedOffIn } from '../lab/replay/switched-off.js'
import { replayStory } from '../lab/story/replayed.js'
import { storyOf } from '../lab/story/story.js'
import { storyText } from '../lab/story/text.js'
import { formatTable } from '../lab/table.js'
import { type PolicyFlags, terminalLocale, withEngine } from './engine.js'
import { print, printJson } from './io.js'

export interface SessionFlags extends PolicyFlags {
  readonly prices?: PriceSetting
  readonly contextWindow?: number
  readonly json?: boolean
}

/** Nothing for what is more likely a tool result: one that is no recording, or a list of messages without a call. */
export function asTranscript(bytes: Buffer): Transcript | undefined {
  try {
    const transcript = readTranscript(bytes, '')
    const isList = ['chat', 'anthropic'].includes(transcript.format)
    const hasCalls = transcript.steps.some(step => 'message' in step && step.message.role === 'tool')
    return requestsIn(transcript) > 0 && (hasCalls || !isList) ? transcript : undefined
  } catch (error) {
    if (error instanceof InputError) return undefined
    throw error
  }
}

export function explainTranscript(transcript: Transcript, file: string, flags: SessionFlags): Promise<void> {
  const [clock, { prices, contextWindow }] = [new ReplayClock(), flags]
  return withEngine(
    flags,
    async engine => {
      const [counter, locale] = [remembering(await loadExactCounter()), terminalLocale(engine.runtime.policy)]
      const { replay, story } = await replayStory(transcript, {
        engine,
        clock,
        counter,
        contextWindow,
        onStep: () => {},
      })
      const report = reportOf([sessionReport(file, transcript, replay)], [])
      if (flags.json) return printJson({ switchedOff: replay.switchedOff, steps: story, total: report.total })
      const parts = [storyText(story, locale), formatTable(reportRows(report, locale).slice(0, -1), 2)]
      print(`${[...switchedOffIn([replay], locale), ...parts, ...reportNotes(report, locale)].join('\n')}\n`)
    },
    { storage: 'memory', services: { clock }, settings: prices ? { prices } : {} },
  )
}

export function explainStored(name: string, flags: SessionFlags): Promise<void> {
  return withEngine(flags, async ({ runtime: { store, policy } }) => {
    const [ids, locale] = [sessionsCalled(name, await store.sessions()), flags.json ? 'en' : terminalLocale(policy)]
    if (ids.length === 0) throw new InputError(`there is no file and no stored session "${name}"`)
    const sessions = []
    for (const id of ids) {
      const { events } = await store.read(id, 0)
      sessions.push({ id, status: statusOf(events, locale), steps: storyOf(events) })
    }
    if (flags.json) return printJson({ sessions })
    for (const { id, status, steps } of sessions)
      print(
        `${[id, ...(status ? statusLines(status, locale) : [])].map(printable).join('\n')}\n\n${storyText(steps, locale)}\n`,
      )
    print(
      say(
        locale,
        "Tokens are estimates. To learn which steps starved, explain the host's transcript of this session.\n",
        'token 数为估算值。要知道哪些步骤缺少信息，请对宿主保存的会话记录运行 explain。\n',
      ),
    )
  })
}
