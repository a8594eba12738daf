import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { describe, expect, test } from 'vitest'
import { BATCH, COLUMN, chatter, compact, linesIn, noticeOf, said } from '../../support/notices.js'
import { answer, chores, read, step, testSession, user } from '../../support/sessions.js'
import { linesOf } from '../../support/texts.js'

describe('the notice', () => {
  test('has all that the user said, in order, when all fits', async () => {
    const texts = ['Write the intro.', '宗门已被灭门。', 'Is it long enough?', '```\nlet a = 1\n```', COLUMN]
    expect(linesIn(await noticeOf(said(...texts, 'ok, go on')))).toEqual(texts.map(text => `- ${JSON.stringify(text)}`))
  })

  test('keeps to its budget, leaves out questions, requests and pastes first, and says how many', async () => {
    const log = linesOf(40, n => `2026-01-01 10:00:${n + 10} ERROR worker ${n} must not stop`)
    const notice = await noticeOf(said(COLUMN, log, ...chatter(300), BATCH))
    expect([notice.includes(COLUMN), notice.includes(BATCH), notice.includes('ERROR')]).toEqual([true, true, false])
    expect(countTokens(notice)).toSatisfy(tokens => tokens > 800 && tokens < 1100)
    expect(notice).toContain(
      `- ${303 - linesIn(notice).length + 1} more, which may change the above: search with density_recall(marker: "all"`,
    )
  })

  test('has no answer without the question that the user wrote above it', async () => {
    const notice = await noticeOf(said('Is there a dark theme?\n→ No, never in any release.', 'Is the heron grey?'), {
      maxAnchors: 2,
    })
    expect(linesIn(notice)[0]).toBe('- "Is there a dark theme?" "→ No, never in any release."')
  })

  test('points to a search that finds what it left out', async () => {
    const session = await testSession({ maxAnchors: 1 })
    expect((await compact(session, said('Is the heron grey?', COLUMN))).warning).not.toContain('heron')
    expect((await session.recall({ marker: 'all', query: 'heron' })).text).toContain('Is the heron grey?')
  })

  test('spends nothing on what the summary has word for word, or a message that stays', async () => {
    const notice = await noticeOf(said(COLUMN, BATCH, 'Use tabs.'), {
      summary: `Rules: ${COLUMN}`,
      kept: [user(BATCH)],
    })
    expect(linesIn(notice)).toEqual(['- "Use tabs."'])
  })

  test('does not take a denial of the words for the words', async () => {
    expect(await noticeOf(said('Push to main.'), { summary: 'Do not push to main.' })).toContain('"Push to main."')
  })

  test('has Chinese rules beside an English summary that shares their numbers', async () => {
    const { lost } = await compact(await testSession(), said('每章必须控制在3000字以内。'), 'The budget is 3000.')
    expect(lost).toHaveLength(1)
  })

  test.each([
    [
      'AskUserQuestion',
      {},
      'User has answered your questions: "Which port?"="5433". You can now continue with the user\'s answers in mind.',
    ],
    [
      'ask_user_question',
      { questions: [{ id: 'p', question: 'Which port?' }] },
      '{"answers":[{"id":"p","selected":["5433"]}]}',
    ],
    ['ask_user', { question: 'Which port?' }, 'User answered: 5433'],
  ])('has an answer given through %s, with its question', async (tool, args, result) => {
    expect(linesIn(await noticeOf(step(tool, args, result)))).toEqual(['- Asked "Which port?": "5433"'])
  })

  test('has the reason for a refusal, and a short answer with its question', async () => {
    const refusal = `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n${COLUMN}`
    const hidden = [...step('bash', { command: 'migrate' }, refusal), answer('Which queue shall I use?'), user('Redis')]
    expect(linesIn(await noticeOf(hidden))).toEqual([`- "${COLUMN}"`, '- Asked "Which queue shall I use?": "Redis"'])
  })
})

describe('a binding file that leaves sight', () => {
  test.each([
    ['by its name', 'Have a look.', '设定.md', '# 设定\n| 姓名 | 备注 |\n|---|---|\n| 阿福 | 怕黑 |'],
    ['by the user’s word', 'api.yaml is the source of truth.', 'api.yaml', linesOf(400, n => `path${n}: get`)],
  ])('is to be read again, after every compaction: %s', async (_, request, path, text) => {
    const session = await testSession()
    await compact(session, [user(request), ...read(path, text)])
    expect((await compact(session, chores(1), 'More.')).warning).toContain(
      `read again before you rely on it: "${path}"`,
    )
  })

  test('gives its facts, but not those of a version that was changed since', async () => {
    const hidden = [user('Read it.'), ...read('spec.md', `# Spec\n- ${BATCH}`)]
    expect(await noticeOf(hidden)).toContain(BATCH)
    expect(await noticeOf([...hidden, ...step('edit', { file_path: 'spec.md' }, 'Done.')])).toMatch(
      /^(?!.*two hundred).*"spec.md"/s,
    )
  })
})
