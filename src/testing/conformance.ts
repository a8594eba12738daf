import { AssertionError } from 'node:assert'
import { isDeepStrictEqual } from 'node:util'
import { messageOf } from '../core/base/errors.js'
import { writeMarker } from '../core/base/marker.js'
import { defaultsOf } from '../core/base/options.js'
import { estimateTokens } from '../core/base/tokens/estimate.js'
import type { Model } from '../core/contract/services.js'
import type { EntryStrategy } from '../core/contract/strategies/entry.js'
import type { Strategy } from '../core/contract/strategies/strategy.js'
import { examine, keyed } from '../core/entry/tool-result.js'
import { admit } from '../core/gate/gate.js'
import { Rejection } from '../core/gate/rejection.js'
import { checkParts, METHODS } from '../core/policy/parts.js'
import { given, type Setup } from './given.js'
import { CONVERSATION, RESULTS, VARIANTS } from './samples.js'
import type { Step } from './steps.js'

/** What the conformance suite needs to know about a strategy. */
export interface ConformanceOptions extends Setup {
  /**
   * Input that the strategy acts on, beside the suite's own: the text of a result for an entry strategy, and a list of
   * messages for the others.
   */
  readonly samples?: readonly (string | readonly Step[])[]
  /** The tool that returned the samples. */
  readonly tool?: string
}

const MARKER = writeMarker({ id: '1a2b3c4d', bytes: 1, locale: 'en', canRecall: true })
const MOST_SHOWN = 8
const PLAIN_MODEL: Model = { complete: async () => ({ text: 'The tools ran.', finished: true }) }

/**
 * Runs a strategy on each sample as it is, with Chinese, emoji, CRLF and ANSI colours, and emptied. It rejects with an
 * `AssertionError` unless the strategy never throws, never changes its input, answers the same each time, keeps the
 * promise that it declares, and acts on at least one sample.
 */
export async function checkConformance(strategy: Strategy, options: ConformanceOptions = {}): Promise<void> {
  checkParts({ strategies: [strategy], sinks: [] })
  const isEntry = strategy.phase === 'entry'
  if (options.samples?.some(sample => (isEntry ? typeof sample !== 'string' : !Array.isArray(sample))))
    throw new TypeError(
      `the samples for the phase "${strategy.phase}" must be ${isEntry ? 'texts' : 'lists of messages'}`,
    )
  const own = (options.samples ?? []).map((sample, nth) => [`sample ${nth + 1}`, sample] as const)
  const samples = [
    ...own,
    ...Object.entries<string | readonly Step[]>(isEntry ? RESULTS : { conversation: CONVERSATION }),
  ]
  const cases = samples.flatMap(([name, sample]) =>
    Object.entries(VARIANTS).map(([how, vary]) => ({ name: `${name}, ${how}`, sample, vary })),
  )

  const faults = new Map<string, string>()
  const firstAnswers = new Map<string, unknown[]>()
  // The second pass runs backwards, which shows an answer that depends on what was asked before.
  for (const { name, sample, vary } of [...cases, ...cases.toReversed()]) {
    const answers: unknown[] = []
    const watched = watching(strategy, answers)
    try {
      if (typeof sample === 'string') await tryEntry(watched as EntryStrategy, vary(sample), options)
      else
        await tryConversation(
          watched,
          sample.map(step => (typeof step.content === 'string' ? { ...step, content: vary(step.content) } : step)),
          options,
        )
      if (!isDeepStrictEqual(answers, firstAnswers.get(name) ?? answers))
        throw new Error('it is not deterministic: the same input got another answer')
      firstAnswers.set(name, answers)
    } catch (error) {
      if (!faults.has(name))
        faults.set(name, [messageOf(error), (error instanceof Rejection && error.cure) || []].flat().join('. '))
    }
  }
  const acted = [...firstAnswers.values()].flat(2).some(answer => answer !== undefined && answer !== null)
  if (faults.size === 0 && !acted)
    faults.set('all samples', 'it acted on none, so nothing was checked; pass one that it acts on in "samples"')
  const shown = [...faults].slice(0, MOST_SHOWN).map(([name, fault]) => `\n- ${name}: ${fault}`)
  if (faults.size > 0)
    throw new AssertionError({
      message: `"${strategy.name}" does not conform, in ${faults.size} case(s):${shown.join('')}`,
    })
}

/** The strategy, noting its answers. Freezing does not protect a Map, nor tell of a write in sloppy mode, so the input is compared too. */
function watching(strategy: Strategy, answers: unknown[]): Strategy {
  const method = METHODS[strategy.phase] as string
  const run = async (input: unknown, context: unknown): Promise<unknown> => {
    const before = structuredClone(input)
    const answer: unknown = await Reflect.get(strategy, method).call(strategy, input, context)
    if (!isDeepStrictEqual(structuredClone(input), before)) throw new Error('it changes its input')
    answers.push(structuredClone(answer))
    return answer
  }
  return { ...strategy, [method]: run }
}

/** Straight to the gate, since the pipeline would show a strategy no empty text and no file that people edit. */
async function tryEntry(
  strategy: EntryStrategy,
  text: string,
  { tool = 'bash', options }: ConformanceOptions,
): Promise<void> {
  const services = { clock: { now: Date.now }, tokens: { count: estimateTokens }, model: undefined }
  const context = Object.freeze({ options: Object.freeze({ ...defaultsOf(strategy.options), ...options }), services })
  for (const [locale, identicalTo] of [
    ['en', undefined],
    ['zh', 'an earlier result'],
  ] as const) {
    const result = keyed({ text, tool }, '')
    const document = result.document()
    const twin = identicalTo && { key: identicalTo, decision: undefined, name: { call: tool, back: 1 } }
    const subject = examine(result, document, document.segments(), { locale, twin })
    const proposal = await strategy.propose(subject.input, context)
    if (proposal && text !== '') admit(proposal, subject, MARKER)
  }
}

async function tryConversation(strategy: Strategy, messages: readonly Step[], setup: Setup): Promise<void> {
  const withModel = { model: PLAIN_MODEL, ...setup }
  if (strategy.phase === 'anchors')
    return void (await given(strategy, withModel).whenCompacted(messages, 'Work went on.'))
  for (const beside of [[], ['pruner']]) await given(strategy, { beside, ...withModel }).whenSent(messages)
}
