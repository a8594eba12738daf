import { spawnSync } from 'node:child_process'
import { wordedError } from '../../core/base/errors.js'
import type { Locale } from '../../core/base/locale.js'
import { markerName, RECALL_TOOL, readMarkerId } from '../../core/base/marker.js'
import type { Settings } from '../../core/contract/settings.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn, stringOf } from '../../formats/wire.js'
import { PROTOCOL_VERSION } from '../bridge/channel.js'
import { SAMPLE, sampleSession, type Trial, trialLocale } from './sample.js'

export const TRIAL_MS = 60_000

function ask(bin: string, hello: Wire, request: Wire): [hello: Wire, reply: Wire] {
  const lines = [{ op: 'hello', ...hello }, request].map((line, id) =>
    JSON.stringify({ v: PROTOCOL_VERSION, id, ...line }),
  )
  const options = { input: lines.join('\n'), encoding: 'utf8', timeout: TRIAL_MS } as const
  const { stdout, stderr, status } = spawnSync(process.execPath, [bin, 'bridge'], options)
  if (status !== 0) {
    const said = /^.*error.*$/im.exec(stderr)?.[0]
    throw wordedError({
      en: `${bin} does not run: ${said ?? `status ${status}`}`,
      zh: `${bin} 无法运行：${said ?? `退出码 ${status}`}`,
    })
  }
  const replies = stdout.split('\n').flatMap(line => (line === '' ? [] : [fieldsOf(JSON.parse(line))]))
  const replyTo = (id: number): Wire => fieldsOf(replies.find(reply => reply.id === id)?.ok)
  return [replyTo(0), replyTo(1)]
}

/** Takes the sample through one copy of the package, with a host's settings, and recalls it in a second process. */
export function bridgeTrial(bin: string, locale: Locale, given: Settings = {}): Trial {
  const settings = { ...given, locale: trialLocale(given.locale, locale) }
  const session = sampleSession()
  const messages = [
    { role: 'user', content: 'Check the change.' },
    { role: 'assistant', tool_calls: [{ id: '1', function: { name: 'bash', arguments: '{}' } }] },
    { role: 'tool', tool_call_id: '1', content: SAMPLE },
  ]
  const request = { op: 'prepare', session, format: 'chat', keep: 0, messages, tools: [RECALL_TOOL] }
  const [hello, prepared] = ask(bin, { settings }, request)
  // The user's anchors follow the result.
  const changed = objectsIn(prepared.entries).map(({ message }) => fieldsOf(message))
  const sent = stringOf(changed.find(({ role }) => role === 'tool')?.content)
  const marker = markerName(readMarkerId(sent) ?? '')
  const [, answer] = ask(bin, { settings }, { op: 'call', session, tool: RECALL_TOOL, arguments: { marker } })
  return {
    rewrites: hello.rewrites === true,
    problems: [prepared.problems ?? []].flat().map(String),
    sent,
    recalled: stringOf(answer.text),
  }
}
