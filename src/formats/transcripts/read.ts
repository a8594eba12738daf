import { inputError } from '../../core/base/errors.js'
import { decodeLog, notUtf8 } from '../../files/saved-text.js'
import { decompress, isZstd } from '../dsh/zstd.js'
import { anthropic } from '../messages/anthropic.js'
import { reportedTtl, statedTtl } from '../messages/cache-ttl.js'
import { chat } from '../messages/chat.js'
import type { Wire } from '../wire.js'
import { fieldsOf, isWire, objectsIn, stringOf, textOf } from '../wire.js'
import { opencode, pi } from './agents.js'
import { claudeCode } from './claude-code.js'
import { codex } from './codex.js'
import { dsh } from './dsh.js'
import { gptme } from './gptme.js'
import { Recording, type Transcript, timeOf } from './transcript.js'

/** The first line of pi's log would pass for DSH's. */
const READERS = [pi, dsh, claudeCode, codex, gptme, opencode]
const FORMAT_NAMES = {
  en: 'Chat Completions or Anthropic JSON, or a log of DSH, gptme, Claude Code, Codex, pi or OpenCode',
  zh: 'Chat Completions 或 Anthropic 的 JSON，以及 DSH、gptme、Claude Code、Codex、pi、OpenCode 的日志',
}
const ROLE = /^(?:system|developer|user|assistant|tool|function)$/

/** Recognises a recorded session by its content. @throws InputError for an unknown format or encoding. */
export function readTranscript(bytes: Buffer, name: string): Transcript {
  const recording = new Recording()
  const { content, torn } = isZstd(bytes) ? decompress(bytes) : { content: bytes, torn: false }
  if (torn) recording.skippedLines++
  const text = decodeLog(content, name)
  const format = readText(text, name, recording)
  if (format) return { format, route: recording.route, steps: recording.steps, skippedLines: recording.skippedLines }
  // UTF-16 without a byte order mark can pass for UTF-8.
  if (text.includes('\0')) throw notUtf8(name)
  const cause =
    text.trim() === ''
      ? { en: 'it is empty', zh: '内容为空' }
      : /^\s*[[{]/.test(text) && parse(text) === undefined
        ? { en: 'its JSON is malformed or cut short', zh: 'JSON 格式有误或不完整' }
        : { en: 'its format is unknown', zh: '格式无法识别' }
  throw inputError({
    en: `${name} cannot be read as a transcript: ${cause.en}. Expected ${FORMAT_NAMES.en}.`,
    zh: `${name} 无法作为会话记录读取：${cause.zh}。支持 ${FORMAT_NAMES.zh}。`,
  })
}

function readText(text: string, name: string, recording: Recording): string | undefined {
  try {
    return readDocument(parse(text), recording) ?? readLog(text, recording)
  } catch (error) {
    // JSON.parse takes any depth, but a call's arguments are written out again, and JSON.stringify does not.
    if (!(error instanceof RangeError)) throw error
    throw inputError({
      en: `${name} cannot be read as a transcript: its JSON is too large or nested too deeply.`,
      zh: `${name} 无法作为会话记录读取：JSON 太大或嵌套太深。`,
    })
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** A list of messages, or a request that holds one. Chat Completions messages are kept as they are. */
function readDocument(document: unknown, recording: Recording): string | undefined {
  const { messages = document, system, model, info } = fieldsOf(document)
  const isExport = Array.isArray(messages) && stringOf(fieldsOf(info).id).startsWith('ses_')
  if (isExport || objectsIn(messages).some(opencode.recognises)) {
    opencode.read(objectsIn(messages), recording)
    return opencode.format
  }
  const isMessage = (value: unknown): value is Wire => isWire(value) && ROLE.test(stringOf(value.role))
  if (!Array.isArray(messages) || !messages.some(isMessage)) return undefined
  const valid = messages.filter(isMessage)
  recording.skippedLines += messages.length - valid.length
  if (valid.every(gptme.recognises)) {
    gptme.read(valid, recording)
    return gptme.format
  }
  const reported = valid.map(({ usage }) => reportedTtl(usage)).findLast(({ cacheTtl }) => cacheTtl)
  recording.route = {
    ...(stringOf(model) && { model: stringOf(model) }),
    ...reported,
    ...statedTtl(valid, fieldsOf(document)),
  }
  if (system === undefined && !valid.some(chat.isForeign)) {
    for (const { at, ...message } of valid) recording.steps.push({ message, at: timeOf(at) })
    return 'chat'
  }
  if (textOf(system)) recording.say({ role: 'system', text: textOf(system) })
  for (const message of valid) for (const item of anthropic.read(message)) recording.say(item, message.at)
  return 'anthropic'
}

function readLog(text: string, recording: Recording): string | undefined {
  const lines = text.split(/\r\n?|\n/).filter(line => line.trim() !== '')
  const records = lines.map(parse).filter(isWire)
  const reader = READERS.find(({ recognises }) => records.some(recognises))
  recording.skippedLines += lines.length - records.length
  // One bare message to a line is a list of messages too, but not the stray lines of a document that was cut short.
  if (!reader) return records.length * 2 > lines.length ? readDocument(records, recording) : undefined
  reader.read(records, recording)
  return reader.format
}
