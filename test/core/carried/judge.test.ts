import { describe, expect, test } from 'vitest'
import { BATCH, COLUMN, compact, linesIn, noticeOf, said } from '../../support/notices.js'
import { scriptedServer } from '../../support/server.js'
import { testSession } from '../../support/sessions.js'

describe('judge: auto', () => {
  const [old, change] = ['The hero must never leave the island.', 'Let her sail wherever she likes.']
  const replying = (text, prompts = []) => ({
    services: {
      model: { complete: async ({ prompt }) => prompts.push(prompt) && { text, finished: true, tokens: 77 } },
    },
  })

  test('asks once, is priced, and has its choice and its pairs remembered', async () => {
    const prompts = []
    const session = await testSession({ judge: 'auto', maxAnchors: 2 }, replying('1, 1>3', prompts))
    const { warning } = await compact(session, said(old, COLUMN, change))
    expect([linesIn(warning).slice(0, 2), prompts.length]).toEqual([[`- "${old}"`, `- "${change}"`], 1])
    expect(JSON.stringify(await session.snapshot())).toContain('"summaryTokens":77')
    const next = (await compact(session, said(BATCH), 'More.')).warning
    expect(next.includes(old) && !next.includes(change)).toBe(false)
  })

  test('leaves it to the rules when the model never answers', async () => {
    const model = { complete: () => new Promise(() => undefined) }
    const session = await testSession({ judge: 'auto', deadlineMs: 2000 }, { services: { model } })
    expect((await compact(session, said(COLUMN))).warning).toContain(COLUMN)
  })

  test('sends nothing to the policy’s endpoint, as true does', async () => {
    const server = await scriptedServer(() => ({ choices: [{ message: { content: '1' }, finish_reason: 'stop' }] }))
    const calls = []
    for (const judge of ['auto', true]) {
      await noticeOf(said(COLUMN), { judge, model: { url: server.url, name: 'm' } })
      calls.push(server.received.length)
    }
    expect(calls).toEqual([0, 1])
  })
})
