import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import { anthropic } from '../messages/anthropic.js'
import { reportedTtl } from '../messages/cache-ttl.js'
import type { Wire } from '../wire.js'
import { fieldsOf, objectsIn, stringOf, textOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

const BOOKKEEPING =
  /^(?:system|summary|progress|file-history-snapshot|queue-operation|attachment|custom-title|ai-title|last-prompt|pr-link|permission-mode|agent-name|mode|atis-latch|tools-used|cost-state|call-started|api-request(?:-\w+)?)$/
const FROM_THE_HOST =
  /^\s*(?:<(?:local-command|command-|system-reminder|task-notification|bash-|density-guard )|\[Request interrupted)/

export const claudeCode: LogReader = {
  format: 'claude-code',
  recognises: record => 'parentUuid' in record && 'uuid' in record,
  read(records: readonly Wire[], recording: Recording): void {
    // A subagent's own file is all side chain.
    const sideChain = records.every(record => record.isSidechain !== false)
    const seen = new Set<unknown>()
    const answers = new Map<unknown, Wire>()
    // Claude Code writes to the one-hour cache, unless its usage shows otherwise.
    let [model, caching]: [string, Pick<Route, 'cacheTtl'>] = ['', { cacheTtl: '1h' }]
    // Reminders wait for the next answer, so that none parts a call from its result.
    const reminders: Item[] = []
    let prompt: Wire | undefined
    for (const record of records) {
      if (record.type === 'attachment' && (sideChain || record.isSidechain !== true) && !seen.has(record.uuid)) {
        seen.add(record.uuid ?? record)
        const said = interjectionIn(record)
        const rendered = objectsIn(record.rendered).map(
          ({ content }): Item => ({ role: 'system', text: textOf(content) }),
        )
        reminders.push(...(said === undefined ? rendered : [{ role: 'user', text: said } as const]))
        const { systemPrompt } = fieldsOf(record.attachment)
        if (Array.isArray(systemPrompt))
          prompt ??= recording.say({ role: 'system', text: systemPrompt.map(stringOf).join('\n\n') })
      }
      if (record.type !== 'user' && record.type !== 'assistant') {
        if (!BOOKKEEPING.test(stringOf(record.type))) recording.skippedLines++
        continue
      }
      if ((record.isSidechain === true && !sideChain) || record.isApiErrorMessage || seen.has(record.uuid)) continue
      seen.add(record.uuid ?? record)
      const message = fieldsOf(record.message)
      if (record.isCompactSummary)
        recording.compact(
          textOf(message.content),
          recording.history.filter(said => said !== prompt),
        )
      else if (record.type === 'user')
        for (const item of anthropic.read(message)) recording.say(attributed(item, record), record.timestamp)
      else {
        caching = { ...caching, ...reportedTtl(message.usage) }
        if (/^\w/.test(stringOf(message.model))) model = stringOf(message.model)
        if (model) recording.route = { provider: 'anthropic', model, ...caching }
        const [item] = anthropic.read({ ...message, role: 'assistant' }) as [Item]
        const earlier = answers.get(message.id)
        if (earlier) recording.extend(earlier, item)
        else {
          for (const reminder of reminders.splice(0)) recording.say(reminder)
          answers.set(message.id ?? record, recording.say(item, record.timestamp))
        }
      }
    }
  },
}

/** What the user typed while the agent was working. Claude Code keeps that as an attachment, and not as a message. */
export function interjectionIn({ attachment }: Wire): string | undefined {
  const { type, commandMode, origin, isMeta, prompt } = fieldsOf(attachment)
  const isUsers = commandMode === 'prompt' && isMeta !== true && (fieldsOf(origin).kind ?? 'human') === 'human'
  return type === 'queued_command' && isUsers ? textOf(prompt) : undefined
}

function attributed(item: Item, { isMeta }: Wire): Item {
  return item.role === 'user' && (isMeta === true || FROM_THE_HOST.test(item.text)) ? { ...item, role: 'system' } : item
}
