import { withDeadline } from '../base/deadline.js'
import { digestOf } from '../base/text.js'
import { unquoted } from '../base/unquoted.js'
import type { ModelAsked } from '../contract/events/history.js'
import type { Model, ModelReply, ModelRequest } from '../contract/services.js'
import { unlessErased } from '../contract/storage.js'
import type { Runtime } from './runtime.js'
import type { SessionState } from './session-state.js'

/** After this many failures in a row the breaker opens, and the model is left alone for much longer. */
const FAILURES_BEFORE_BREAKER = 4
const REQUESTS_WHILE_OPEN = 100
/** The model gets less time than the strategy that asks it, so that a slow model is not the strategy's fault. */
const SHARE_OF_DEADLINE = 0.8

/** gptme, and servers that do not parse it, leave the reasoning in the text. */
const REASONING = /^(?:\s*<(think|thinking)>[\s\S]*?(?:<\/\1>|$))+/

const NO_REPLY: ModelReply = { text: '', finished: false }

/**
 * The model as strategies get it. Each distinct question is asked once, and what came of it is added to `asked`.
 * A failure, a cut-off reply, or a pause after failures all give an unfinished, empty reply.
 */
export function recordedModel(state: SessionState, runtime: Runtime, asked: ModelAsked[]): Model | undefined {
  const { model } = runtime
  if (!model) return undefined
  return {
    async complete(request: ModelRequest): Promise<ModelReply> {
      const digest = digestOf(JSON.stringify([request.system, request.prompt, request.maxTokens]))
      let answer = state.answers.get(digest) ?? asked.find(event => event.digest === digest)
      if (!answer && isResting(state)) return NO_REPLY
      if (!answer) {
        answer = await ask(model, request, digest, runtime)
        asked.push(answer)
      }
      const held = answer.reply === undefined ? undefined : await runtime.archive.get(answer.reply)
      return held?.status === 'found' ? { text: held.text, finished: true } : NO_REPLY
    },
  }
}

/** The pause is counted in requests, and doubles with each failure in a row. */
function isResting({ modelFailures: { count, atRequest }, requests }: SessionState): boolean {
  const pause = count >= FAILURES_BEFORE_BREAKER ? REQUESTS_WHILE_OPEN : 2 ** count
  return count > 0 && requests - atRequest < pause
}

async function ask(
  model: Model,
  { check, ...request }: ModelRequest,
  digest: string,
  { policy, tokens, archive }: Runtime,
): Promise<ModelAsked> {
  const ms = Math.ceil(policy.deadlineMs * SHARE_OF_DEADLINE)
  const stop = new AbortController()
  const failed = (failure: string, spent: number): ModelAsked => ({
    type: 'model-asked',
    digest,
    failure,
    tokens: spent,
  })
  let reply: ModelReply
  try {
    reply = await withDeadline(model.complete({ ...request, signal: stop.signal, deadlineMs: ms }), ms, 'the model')
  } catch (error) {
    stop.abort()
    return failed(unquoted(error, [request.prompt]), 0)
  }
  const text = reply.text.replace(REASONING, '').trim().toWellFormed()
  const { tokens: reported = Number.NaN } = reply
  const spent =
    Number.isFinite(reported) && reported >= 0
      ? reported
      : tokens.count(`${request.system}\n${request.prompt}\n${reply.text}`)
  if (reply.refused) return failed('the model declined to answer', spent)
  if (!reply.finished || text === '')
    return failed(reply.finished ? 'the reply was empty' : 'the reply was cut off', spent)
  try {
    check?.(text)
  } catch (error) {
    return failed(`the reply is not used: ${unquoted(error, [request.prompt, text])}`, spent)
  }
  const id = await unlessErased(archive.put(text))
  return id
    ? { type: 'model-asked', digest, reply: id, tokens: spent }
    : failed('the reply is a text that was erased', spent)
}
