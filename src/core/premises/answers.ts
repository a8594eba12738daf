import { describeCall } from '../content/tool-call.js'
import { userInputIn } from '../content/user-input.js'
import { documentOf, perItem } from '../contract/item.js'
import type { Known } from '../conversation/known.js'
import { ownWords } from './own-words.js'

/** What the user said through a tool. */
export interface Answer {
  readonly text: string
  readonly question?: string | undefined
}

const QUOTED_PAIR = /"([^"\n]{1,500})"="(.{0,4000}?)"(?: user notes: (.{1,4000}?))?(?=, "|\. You can now|\.?$)/gs
const REASON =
  /\b(?:the user said|(?:user(?:'s)? |with (?:the following |this )?)?(?:reason|feedback|comment)(?: for the rejection)?)\s*:\s*|(?:理由|原因|反馈)\s*[:：]\s*/i
const LABEL =
  /^\W{0,3}(?:(?:the )?(?:user|human)(?:'s| has)? [a-z]+(?: [a-z]+){0,2}:|answer:|form submitted:?|用户的?(?:回答|回复|选择|输入)了?[:：])\s*/i
const NO_ANSWER =
  /^\W*(?:error\b|timed? ?out|no (?:answer|response|user)|(?:the )?user (?:did not|didn't|declined|dismissed|cancel))/i
const ANSWER_KEY = /answer|response|reply|feedback|choice|select|custom|notes?$|^(?:text|value|input)$/i
const QUESTION_KEY = /^(?:question|prompt|message|query)$/i
const LONGEST_RESULT = 20_000

/** The user's answers in a tool's result, and the reason given for refusing a call, without the host's words around them. */
export const answersIn: (result: Known) => readonly Answer[] = perItem(readAnswers)

function readAnswers(result: Known): Answer[] {
  const { item, call } = result
  if (item.role !== 'tool' || item.text.length > LONGEST_RESULT) return []
  const { isRead, command } = describeCall(call?.tool ?? '', call?.args)
  const kind = userInputIn(call?.tool ?? '', item.text, isRead)
  if (kind === undefined) return []
  const text = ownWords(documentOf(result).envelope.body)
  if (kind === 'verdict') return reasonIn(text)
  // Any program or page can print "The user said". Only a tool that asks is believed.
  if (command !== undefined || userInputIn(call?.tool ?? '', '', false) !== 'answer') return []
  if (item.isError || NO_ANSWER.test(text)) return []
  const pairs = [...text.matchAll(QUOTED_PAIR)].map(([, question, answer, notes]) => ({
    question,
    text: [...new Set([answer?.trim(), notes?.trim()])].filter(Boolean).join('\n'),
  }))
  if (pairs.length > 0) return pairs
  const questions = stringsUnder(parsed(call?.args ?? ''), QUESTION_KEY)
  const fields = parsed(text)
  const answers = fields
    ? stringsUnder(fields, ANSWER_KEY)
    : [text.replace(LABEL, '').replace(/^<answer>|<\/answer>$/g, '')]
  return answers.map((answer, nth) => ({
    text: answer.trim(),
    question: questions[questions.length === 1 ? 0 : answers.length === questions.length ? nth : -1],
  }))
}

const REFUSAL_BY_USER =
  /^(?:<\w+>)?(?:Error: )?(?:the )?(?:user(?: has)? (?:doesn't want to|rejected|denied|declined)|(?:tool (?:call|use) (?:was )?)?(?:rejected|denied|declined) by (?:the )?user)|^用户已?(?:拒绝|驳回)/i

function reasonIn(verdict: string): Answer[] {
  const lead = REFUSAL_BY_USER.test(verdict) ? REASON.exec(verdict.slice(0, 400)) : null
  return lead ? [{ text: verdict.slice(lead.index + lead[0].length).split(/\n+Note: The user/)[0] as string }] : []
}

function parsed(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return typeof value === 'object' && value !== null ? value : undefined
  } catch {
    return undefined
  }
}

function stringsUnder(value: unknown, wanted: RegExp, isWanted = false, depth = 0): string[] {
  if (typeof value !== 'object' || value === null) return isWanted && value !== null ? [String(value)] : []
  if (depth > 6) return []
  return Object.entries(value).flatMap(([key, inner]) => {
    const isLabel = /^(?:id|header|question)$/.test(key)
    return stringsUnder(inner, wanted, wanted.test(key) || (isWanted && !isLabel), depth + 1)
  })
}
