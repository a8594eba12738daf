import { describe, expect, onTestFinished, test } from 'vitest'
import { compose } from '../../../src/compose.js'
import {
  BATCH,
  CHAT,
  COLUMN,
  compact,
  linesIn,
  listAnchors,
  noticeOf,
  noticesIn,
  said,
  word,
} from '../../support/notices.js'
import { chores, testSession, user } from '../../support/sessions.js'
import { times } from '../../support/texts.js'

describe('an anchor', () => {
  test('reaches the next request without a change to what was sent, and joins the one notice at the next compaction', async () => {
    const [session, history] = [await testSession(), [user('Work went on.'), ...chores(1)]]
    await compact(session, said(COLUMN))
    const { messages: before } = await session.prepare(history.slice(0, 1), CHAT)
    listAnchors('the key is blue')
    const { messages } = await session.prepare(history, CHAT)
    expect([messages.slice(0, 2), linesIn(messages.at(-1).content)]).toEqual([before, ['- 【标注】"the key is blue"']])
    expect(await noticesIn(session, [...history, ...chores(1)])).toHaveLength(2)
    await compact(session, history, 'More work.')
    expect((await noticesIn(session, [user('More work.')])).map(linesIn)).toEqual([
      ['- 【标注】"the key is blue"', `- "${COLUMN}"`],
    ])
  })

  test('keeps its place in each of two conversations that share a session', async () => {
    listAnchors('the key is blue')
    const [session, histories] = [await testSession(), [[user('Paint.')], [user('Cook.')]]]
    const places = []
    for (let round = 0; round < 3; round++)
      for (const history of histories) {
        const { messages } = await session.prepare(history, CHAT)
        places.push(messages.findIndex(({ content }) => content?.startsWith('⚠️')))
        history.push(...chores(1))
      }
    expect(places).toEqual(times(6, () => 1))
  })

  test('is never cut by the default budget, and leaves room for the user’s words', async () => {
    const anchors = times(150, n => `the ${word(n)} is ${word(n * 7)}`)
    listAnchors(...anchors)
    const notice = await noticeOf(said(COLUMN))
    expect([...anchors, COLUMN].filter(text => !notice.includes(text))).toEqual([])
  })

  test('is not sent under guard: measure', async () => {
    listAnchors('the key is blue')
    expect(await noticesIn(await testSession({ guard: 'measure' }), [user('Go.')])).toEqual([])
  })
})

describe('the user can', () => {
  const open = async settings => {
    const engine = await compose({ storage: 'memory', configFile: false, settings })
    onTestFinished(() => engine.close())
    const session = engine.session('s')
    const items = texts => texts.map(text => ({ role: 'user', text }))
    return {
      run: line => session.command('anchor', line),
      compact: (...texts) => session.compacted({ hidden: items(texts), kept: [], summary: 'Work.' }),
      sent: async now =>
        (await session.request(items(['Work.']), {}, now)).changes.flatMap(({ after }) => after).flatMap(linesIn),
    }
  }

  test('pin a line that was left out, for good', async () => {
    const { run, compact, sent } = await open({ maxAnchors: 1 })
    await compact('Is the heron grey?', COLUMN)
    expect((await run('carried all')).text).toMatch(/2\. "The legacy_id.*1\. "Is the heron grey\?"/s)
    await run('pin 1')
    expect((await sent())[0]).toContain('heron')
    await compact(BATCH)
    expect((await sent())[0]).toContain('heron')
  })

  test('drop a change, which takes along what it changed, but not from under signed reasoning', async () => {
    const { run, compact, sent } = await open({})
    await compact('The timeout must be 30 seconds.', 'Make it 45 seconds instead.', COLUMN)
    const before = await sent()
    expect((await run('drop 45 seconds')).text).toMatch(/30 seconds.*45 seconds/s)
    expect([await sent({ prefixBound: 'now' }), await sent()]).toEqual([before, [`- "${COLUMN}"`]])
  })
})
