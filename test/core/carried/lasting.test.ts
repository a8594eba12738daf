import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { compose } from '../../../src/compose.js'
import { anthropic } from '../../../src/formats/messages/anthropic.js'
import { prepareWith } from '../../../src/formats/messages/prepare.js'
import { cli } from '../../support/cli.js'
import { markerIn, testGuard } from '../../support/guard.js'
import { BATCH, CHAT, COLUMN, compact, linesIn, noticesIn, said } from '../../support/notices.js'
import { filesBelow, scratch } from '../../support/scratch.js'
import { chores, read, testSession, user } from '../../support/sessions.js'
import { linesOf } from '../../support/texts.js'

describe('the words last', () => {
  test('through compactions and restarts, in one notice whose bytes stay', async () => {
    const home = scratch()
    let hidden = said(COLUMN, BATCH)
    for (let round = 1; round <= 4; round++) {
      // The first summary keeps a rule that the second loses.
      const summary = round === 1 ? `Round 1. ${COLUMN}` : `Round ${round} is over.`
      await compact(await testSession({}, { home }), hidden, summary)
      hidden = [user(`Summary so far: ${summary}`), user('Go on.')]
      const notices = await noticesIn(await testSession({}, { home }), hidden)
      expect(notices.map(linesIn)).toEqual([(round === 1 ? [BATCH] : [COLUMN, BATCH]).map(text => `- "${text}"`)])
      expect(await noticesIn(await testSession({}, { home }), [...hidden, ...chores(2)])).toEqual(notices)
      hidden.push(user(notices[0]))
    }
  })

  test('in a fork, which sends its parent’s bytes, but do not go to a subagent', async () => {
    const guard = await testGuard()
    const [parent, history] = [guard.session('parent'), [user('Work went on.'), user('Go on.'), ...chores(1)]]
    await compact(parent, said(COLUMN))
    await parent.prepare(history.slice(0, 2), CHAT)
    const sent = await parent.prepare(history, CHAT)
    await compact(parent, [...history, ...said(BATCH)], 'Later work is done.')
    const fork = guard.session('fork', { parent: 'parent' })
    expect(await fork.prepare(history, CHAT)).toEqual(sent)
    expect(linesIn((await compact(fork, history, 'The fork went on.')).warning)).toEqual([`- "${COLUMN}"`])
    expect(await noticesIn(guard.session('sub', { parent: 'parent' }), [user('Count the files.')])).toEqual([])
  })

  test('through a compaction that is not described, and the notice says that some may be missing', async () => {
    const session = await testSession()
    await compact(session, said(COLUMN))
    await session.prepare([user('Go on.')], CHAT)
    await session.compacted()
    expect(await noticesIn(session, [user('Next.')])).toEqual([expect.stringMatching(/legacy_id.*is missing here/s)])
  })

  test.each([
    ['a sentence', () => ['--pattern', 'legacy_id']],
    ['the text that a sentence came from', marker => [marker]],
  ])('but not after forget has erased %s', async (_, target) => {
    const home = process.env.DENSITY_HOME
    const notes = `# Notes\n${COLUMN}\n${linesOf(60, n => `Shelf ${n} is grey.`)}`
    const session = await testSession({}, { home })
    const history = [user('Read it.'), ...read('notes.md', notes), ...chores(7)]
    const marker = markerIn((await compact(session, history)).warning)
    await compact(session, chores(1), 'Other work.')
    expect(await noticesIn(session, [user('Go on.')])).toEqual([expect.stringContaining(COLUMN)])
    expect(cli(['forget', ...target(marker)]).status).toBe(0)
    await compact(session, said(BATCH), 'More work.')
    expect(await noticesIn(session, [user('Next.')])).toEqual([expect.not.stringContaining('legacy_id')])
    expect(filesBelow(home).filter(path => readFileSync(path, 'utf8').includes('legacy_id'))).toEqual([])
  })

  test('nor a sentence with quotes and backslashes, once forget has matched it', async () => {
    const home = process.env.DENSITY_HOME
    const session = await testSession({}, { home })
    await compact(session, said('Always log in with password="zebra" as CORP\\admin.'))
    expect(cli(['forget', '--pattern', 'password="\\w+" as CORP\\\\admin']).status).toBe(0)
    expect(filesBelow(home).filter(path => readFileSync(path, 'utf8').includes('zebra'))).toEqual([])
  })
})

describe('Anthropic’s own compaction', () => {
  const ANTHROPIC = { format: 'anthropic', model: 'claude-sonnet-4-5' }
  const block = content => ({
    role: 'assistant',
    content: [
      { type: 'compaction', content },
      { type: 'text', text: 'On.' },
    ],
  })
  const before = [...said(COLUMN), user(BATCH)]

  test.each([
    ['Work went on.', [[`- "${COLUMN}"`, `- "${BATCH}"`]]],
    [`${COLUMN} ${BATCH}`, []],
    [null, []],
  ])('is read though the old messages are still sent: %s', async (summary, expected) => {
    const [session, history] = [await testSession(), [...before, block(summary), user('Go on.')]]
    await session.prepare(before, ANTHROPIC)
    expect((await noticesIn(session, history, ANTHROPIC)).map(linesIn)).toEqual(expected)
    const { messages } = await session.prepare([...history, ...said('Next.')], ANTHROPIC)
    expect(messages.slice(0, history.length)).toEqual(history)
    expect(messages).toHaveLength(history.length + 2 + expected.length)
  })

  test.each([
    [`${COLUMN} ${BATCH}`, 0],
    ['Work went on.', 1],
  ])('is read where it has replaced them: %s', async (summary, count) => {
    const engine = await compose({ storage: 'memory', configFile: false })
    onTestFinished(() => engine.close())
    const session = engine.session('s', { can: { compactions: 'inferred' } })
    await prepareWith(anthropic, session, before, {})
    const { messages } = await prepareWith(anthropic, session, [block(summary), user('Go on.')], {})
    expect(messages).toHaveLength(2 + count)
  })
})
