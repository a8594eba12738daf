import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { answer, testSession, user } from './sessions.js'
import { times } from './texts.js'

export const CHAT = { format: 'chat' }
export const COLUMN = 'The legacy_id column must never be dropped, because billing reads it.'
export const BATCH = 'Every upload batch is limited to two hundred rows at most.'
export const said = (...texts) => texts.flatMap(text => [user(text), answer('OK.')])
export const compact = (session, hidden, summary = 'Work went on.', kept = []) =>
  session.compacted({ ...CHAT, hidden, summary, kept })
export const noticeOf = async (hidden, { summary, kept, ...settings } = {}) =>
  (await compact(await testSession(settings), hidden, summary, kept)).warning ?? ''
export const linesIn = notice => notice.match(/^- .*/gm) ?? []
export const noticesIn = async (session, history, options = CHAT) =>
  (await session.prepare(history, options)).messages
    .map(({ content }) => (Array.isArray(content) ? (content[0].text ?? '') : String(content)))
    .filter(text => text.startsWith('⚠️'))
export const listAnchors = (...anchors) => writeFileSync(join(process.env.DSH_HOME, 'anchors.md'), anchors.join('\n'))
export const word = n => (n + 17_576).toString(26).replace(/\d/g, digit => 'qrstuvwxyz'[digit])
export const chatter = count => times(count, n => `Can you look at the ${word(n * 31)} ${word(n * 57 + 9)}?`)
