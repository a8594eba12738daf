import { join } from 'node:path'
import { expect, test } from 'vitest'
import { bash, claudeCode, lastResult, textsOf } from '../support/claude-code.js'
import { filesBelow } from '../support/scratch.js'
import { CAT_LOG, CAT_NOTES, FILES, NEARLY_FULL, SUMMARY } from './script.js'

const COMPACTION = [{ ...CAT_NOTES, tokens: NEARLY_FULL }, SUMMARY]
const noticesIn = request => textsOf(request).flatMap(text => text.match(/<density-guard .*?<\/density-guard>/gs) ?? [])

test('what the user typed while the agent worked is guarded too, after a resume as well', async () => {
  const host = claudeCode(FILES)
  const queued = `cat "$CLAUDE_CONFIG_DIR"/projects/*/*.jsonl | grep -c '"operation":"enqueue"'`
  const untilQueued = bash(`for _ in $(seq 600); do [ "$(${queued})" = 2 ] && break; sleep 0.1; done`)
  const first = await host.run(['Look at the service.', 'Never push to the branch prod-7.'], [untilQueued, CAT_NOTES])
  expect(textsOf(first.requests[1]).join()).toMatch(/while you were working:\nNever push/)

  const { last } = await host.run('Go on.', [{ ...CAT_NOTES, tokens: NEARLY_FULL }, SUMMARY], ['--continue'])
  expect(textsOf(last).find(text => text.startsWith('<density-guard '))).toContain('Never push to the branch prod-7.')
  const [log] = filesBelow(join(host.home, '.claude/projects')).filter(path => path.endsWith('.jsonl'))
  expect(host.ours('check', log).out).toContain('Never push to the branch prod-7.')
})

test('one notice carries the words over every compaction, with a later change of mind after them', async () => {
  const host = claudeCode(FILES)
  await host.run('The port must be 5433. Never touch the billing folder.', [CAT_NOTES, ...COMPACTION])
  // The second of these keeps the notice of the first among the newest messages.
  for (const _ of ['once', 'again']) await host.run('/compact', [SUMMARY], ['--continue'])
  expect(noticesIn((await host.run('Go on.', [], ['--continue'])).last)).toHaveLength(1)
  const { last } = await host.run('Change of plan: the port must be 6000.', [CAT_NOTES, ...COMPACTION], ['--continue'])
  expect(noticesIn(last)).toEqual([expect.stringMatching(/5433.*Never touch the billing folder.*6000/s)])
})

test('an anchor reaches the next request once, the request for a summary, and the notice after it', async () => {
  const host = claudeCode(FILES)
  const anchor = expect.stringContaining('Deploy only on Tuesdays')
  await host.run('Look.', [CAT_NOTES])
  await host.run('/anchor add Deploy only on Tuesdays', [], ['--continue'])
  expect(noticesIn((await host.run('Go on.', [], ['--continue'])).requests[0])).toEqual([anchor])

  const { requests, last, said } = await host.run('Go on.', COMPACTION, ['--continue'])
  expect(noticesIn(requests[0])).toEqual([anchor])
  expect(textsOf(requests[1]).find(text => text.startsWith('CRITICAL'))).toEqual(anchor)
  expect(noticesIn(last)).toEqual([anchor])
  expect(said).toBe('')
})

test('/anchor and /density speak Chinese by LANG', async () => {
  const host = claudeCode(FILES)
  host.env.LANG = 'zh_CN.UTF-8'
  expect((await host.run('/anchor add Tuesdays', [])).result).toContain('已添加：Tuesdays')
  expect((await host.run('/density', [])).result).toContain('净节省')
})

test('anchors reach the first request of a session and of a subagent, in the language of the first prompt', async () => {
  const host = claudeCode({ ...FILES, '.dsh-meow/anchors.md': '端口是 5433\n' })
  const task = { name: 'Agent', input: { description: 'Look', prompt: '请看一下日志。', run_in_background: false } }
  const { requests, last } = await host.run('请检查这个服务为什么总是失败。', [task, 'Seen.', CAT_LOG])
  for (const request of requests.slice(0, 2))
    expect(noticesIn(request)).toEqual([expect.stringContaining('端口是 5433')])
  expect(lastResult(last)).toContain('用 density_recall(marker) 取回')
})

test('a fork takes over the words that were carried before it', async () => {
  const host = claudeCode(FILES)
  await host.run('Never touch the billing folder.', [CAT_NOTES, ...COMPACTION])
  const { last } = await host.run('Try another way.', [CAT_NOTES, ...COMPACTION], ['--continue', '--fork-session'])
  expect(noticesIn(last)).toEqual([expect.stringContaining('Never touch the billing folder.')])
})
