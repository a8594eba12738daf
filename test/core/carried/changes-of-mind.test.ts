import { describe, expect, test } from 'vitest'
import { BATCH, COLUMN, chatter, compact, linesIn, noticeOf, said, word } from '../../support/notices.js'
import { answer, chores, testSession, user } from '../../support/sessions.js'
import { times } from '../../support/texts.js'

describe('never the old without the new', () => {
  const CHANGES = [
    ['船长必须在第三章之前离开港口。', '我改主意了，船长一直留在港口。'],
    ['每集必须控制在二十分钟以内。', '每集改成半小时。'],
    ['阿福绝对不能进厨房，谁说都不行。', '从现在起阿福可以进厨房了。'],
    ['Never edit the files under vendor/.', 'You can edit vendor now.'],
    ['The invoices must always go out as PDF.', 'Scratch that.'],
    ['The timeout must be 30 seconds.', 'The timeout is 45 seconds.'],
    ['Never deploy on a Friday.', 'Deploy on Friday if you like.'],
  ]

  test.each(CHANGES)('under any budget: %s', async (old, change) => {
    const notices = await Promise.all(
      [1, 2, 3, 50].map(maxAnchors => noticeOf(said(old, change, ...chatter(5)), { maxAnchors })),
    )
    expect(notices.filter(notice => notice.includes(old) && !notice.includes(change))).toEqual([])
    expect(notices.at(-1).indexOf(change)).toBeGreaterThan(notices.at(-1).indexOf(old))
    expect(notices.at(-1)).toMatch(/the later holds|后说的为准/)
  })

  test.each(CHANGES.slice(0, 4))(
    'when the change is still in sight, or came a compaction later: %s',
    async (old, change) => {
      expect(linesIn(await noticeOf(said(old), { kept: [user(change)] }))).toEqual([`- "${old}"`, `- "${change}"`])
      const session = await testSession({ maxAnchors: 1 })
      await compact(session, said(old))
      expect((await compact(session, said(change), 'More work.')).warning).not.toContain(old)
    },
  )

  // More rules than fit, so a change that is not tied to its rule loses its place to them.
  const amidRules = async (old, change, reply = 'OK.') => {
    const rules = times(120, n => `The ${word(n * 31)} must be ${word(n * 57 + 9)}.`)
    const hidden = [...said(old, ...rules.slice(0, 60)), user(change), answer(reply), ...said(...rules.slice(60))]
    const notice = await noticeOf(hidden)
    return { old: notice.includes(old), change: notice.includes(change), isFull: /^- (?:\d+ more|另有)/m.test(notice) }
  }

  test.each([
    ['its subject', 'Never mention the merger to any of the staff.', 'I saw the merger in the papers today.'],
    ['its subject, in Chinese', '会场一律必须定在杭州，不许改。', '杭州订不到，你去问问苏州吧。'],
    ['the answer', 'Never install anything without yarn.', 'Just try pnpm.', 'I ran pnpm instead of yarn.'],
    ['the answer, in Chinese', '全程一律必须坐火车。', '你买机票吧。', '已把火车改为机票。'],
  ])('in a full notice, a change that no word announces is known by %s', async (_, old, change, reply) => {
    expect(await amidRules(old, change, reply)).toEqual({ old: true, change: true, isFull: true })
  })

  test('another figure is known by its unit, where that word is common', async () => {
    const old = 'Never let the annual report of the trustees grow beyond 12 pages.'
    const change = 'I hear that the bank would gladly read 20 pages from me.'
    const talk = times(4, n => `Can you look at the ${word(n)} pages?`)
    const notice = await noticeOf(said(old, ...talk, BATCH, 'The office is in the old mill.', change), {
      maxAnchors: 3,
    })
    expect(linesIn(notice).slice(0, 3)).toEqual([old, BATCH, change].map(text => `- "${text}"`))
  })

  test.each([
    ['Never add any external library.', 'Go ahead and pull in lodash.', 'The office is in the old mill.'],
    ['地板一律必须用实木的。', '你铺瓷砖得了。', '菜市场离小区南门很近。'],
  ])('what sounds like a change goes before a plain fact, though it shares no word: %s', async (old, change, fact) => {
    const notice = await noticeOf(said(old, change, fact), { maxAnchors: 2 })
    expect(linesIn(notice).slice(0, 2)).toEqual([`- "${old}"`, `- "${change}"`])
  })

  test('what sounds like a change follows a lost rule even though the summary has it, and goes nowhere alone', async () => {
    const [old, change] = ['Always install with npm.', 'We are on Bun these days.']
    expect(linesIn(await noticeOf(said(old, change), { summary: change }))).toEqual([`- "${old}"`, `- "${change}"`])
    expect(await noticeOf(said(change), { summary: change })).toBe('')
  })

  test('a limit on length takes nothing back', async () => {
    const session = await testSession()
    const limit = 'The report must be no longer than 12 pages.'
    expect((await compact(session, said(limit))).lost.map(({ text }) => text)).toEqual([limit])
  })

  test('a withdrawal goes first when the summary brings back what it withdrew', async () => {
    const [old, change] = ['The mascot must wear a purple scarf.', 'Oh, forget the purple scarf.']
    const notice = await noticeOf(said(old, change, COLUMN, BATCH), { summary: old, maxAnchors: 1 })
    expect(linesIn(notice)[0]).toBe(`- "${change}"`)
  })

  test('a change that no word announces is known by the summary that has it, also after that summary is gone', async () => {
    const [old, change] = [
      'The fence must always be made of chestnut poles.',
      'Steel mesh for the fence, as the vet advised.',
    ]
    const session = await testSession({ maxAnchors: 1 })
    const first = await compact(session, said(old, change), 'The fence is steel mesh, as the vet advised.')
    const second = await compact(session, chores(1), 'More work.')
    expect([first, second].map(({ warning }) => linesIn(warning)[0])).toEqual(times(2, () => `- "${change}"`))
  })

  test('what is said again stands last', async () => {
    const [tabs, spaces] = ['Indent with tabs.', 'Switch to spaces instead.']
    expect(linesIn(await noticeOf(said(tabs, spaces, tabs)))).toEqual([`- "${spaces}"`, `- "${tabs}"`])
  })
})
