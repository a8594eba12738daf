import { renderItems } from '../core/contract/item.js'
import type { ToolResult } from '../core/contract/result.js'
import type { Model } from '../core/contract/services.js'
import type { Settings } from '../core/contract/settings.js'
import { skipReasonText } from '../core/contract/skip-reasons.js'
import type { Strategy } from '../core/contract/strategies/strategy.js'
import { chat } from '../formats/messages/chat.js'
import type { Session } from '../hosts/library/session.js'
import { BUILT_IN_STRATEGIES } from '../strategies/built-in.js'
import { type Outcome, outcomeOf } from './outcome.js'
import type { Step } from './steps.js'
import { inTrial } from './trial.js'

/** How a strategy is set up for a test. */
export interface Setup {
  /** Its options, which are checked against its schemas. */
  readonly options?: Readonly<Record<string, unknown>>
  /** The names of built-in strategies to run beside it. None if absent. */
  readonly beside?: readonly string[]
  /** Further settings. Tests start from `recommended`, in English, with no cache to spare. */
  readonly settings?: Settings
  /** The model, for a strategy that needs one. */
  readonly model?: Model
}

/** A strategy that is ready for a test. Each `when` is a new session, and rejects if the strategy throws or the gate rejects it. */
export interface Given {
  /** For an entry strategy: a tool returns this text. */
  whenToolReturns(text: string, call?: Omit<ToolResult, 'text'>): Promise<Outcome>
  /** For a history strategy: this history is about to be sent. */
  whenSent(messages: readonly Step[]): Promise<Outcome>
  /** For an anchor extractor: these messages are replaced by this summary. */
  whenCompacted(messages: readonly Step[], summary: string): Promise<Outcome>
}

const asText = (messages: readonly Step[]): string => renderItems(messages.flatMap(message => chat.read(message)))

/** Sets a strategy up on its own. No policy file and no variable of the environment is read. */
export function given(strategy: Strategy, { options = {}, beside = [], settings = {}, model }: Setup = {}): Given {
  if (!Array.isArray(beside)) throw new TypeError('"beside" must be a list of names')
  const unknown = beside.find(name => !BUILT_IN_STRATEGIES.some(builtIn => builtIn.name === name))
  if (unknown) throw new TypeError(`"${unknown}" is no built-in strategy`)
  const builtIns = BUILT_IN_STRATEGIES.filter(({ name }) => name !== strategy?.name && beside.includes(name))

  const inSession = (work: (session: Session) => Promise<Outcome>): Promise<Outcome> => {
    const enabled = Object.fromEntries(builtIns.map(({ name }) => [name, { enabled: true }]))
    const strategies = { ...enabled, ...settings.strategies, [strategy?.name]: { enabled: true, options } }
    const own = { strategies: [strategy], services: { model } }
    return inTrial({ ...own, settings: { policy: 'aggressive', ...settings, strategies } }, builtIns, work)
  }
  return {
    whenToolReturns: (input, call) =>
      inSession(async session => {
        const { text, decision } = await session.compress({ ...call, text: input })
        const isSilent = decision.type === 'result-passed' && ['kept-kind', 'no-proposal'].includes(decision.reason)
        const idle =
          decision.type === 'result-passed'
            ? (decision.attempts[0]?.detail ?? skipReasonText(decision.reason, 'en'))
            : undefined
        return outcomeOf(input, text, isSilent ? 'the strategy made no proposal' : idle)
      }),
    whenSent: messages =>
      inSession(async session => {
        const [input, text] = [asText(messages), asText((await session.prepare(messages, { format: 'chat' })).messages)]
        return outcomeOf(input, text, text === input ? 'no edit was planned, or none saves tokens' : undefined)
      }),
    whenCompacted: (hidden, summary) =>
      inSession(async session => {
        const { lost } = await session.compacted({ format: 'chat', hidden, summary })
        return outcomeOf(
          asText(hidden),
          lost.map(({ text }) => text).join('\n'),
          lost.length > 0 ? undefined : 'no premise was found to be lost',
        )
      }),
  }
}
