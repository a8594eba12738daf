import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { BIN } from '../support/cli.js'
import { realGptme, wholeText } from '../support/gptme-process.js'
import { markerIn } from '../support/guard.js'
import { jsonLines, scratch } from '../support/scratch.js'
import { linesOf, serviceLog, times } from '../support/texts.js'

const RULE = '数据库端口必须是 5433，绝对不能改成别的。'
const LOG = serviceLog(150)
const cat = ['shell', 'cat a.log']
const isRaw = request => wholeText(request).includes('/items/77 status')
const prose = n => linesOf(90, line => `Remark ${line} on topic${n}: ${'the quick fox rests a while. '.repeat(3)}`)
const NO_TAIL = { 'gptme.toml': '[context]\nkeep_recent_tokens = 0\n', 'a.log': LOG }
const warningsIn = request => wholeText(request).match(/⚠️ 前提告警[^\n]*\n[^\n]*/g) ?? []

test('a manual compaction is guarded, the warning keeps its place, and its marker opens what was hidden', async () => {
  const gptme = await realGptme({ files: NO_TAIL, variables: { GPTME_AUTOCOMPACT_KEEP_HEAD: '0' } })
  const recall = body => ['density_recall', { marker: markerIn(wholeText(body).split('前提告警')[1]), query: '端口' }]
  await gptme.run([RULE, '/compact', '继续'], [cat, '好的。', recall])
  expect(isRaw(gptme.compactions[0])).toBe(true)
  const [next, last] = gptme.requests.slice(-2)
  expect(warningsIn(next)).toEqual([expect.stringContaining('5433')])
  expect(last.messages.slice(0, next.messages.length)).toEqual(next.messages)
  expect(JSON.stringify(last.messages.slice(next.messages.length))).toContain(RULE)
})

test('a compaction that is the first thing after a resume is guarded from gptme’s own log', async () => {
  const gptme = await realGptme({ files: NO_TAIL, variables: { GPTME_AUTOCOMPACT_KEEP_HEAD: '0' } })
  await gptme.run([RULE], [cat])
  await gptme.run(['/compact', '继续'], [], { args: ['--resume'] })
  expect(warningsIn(gptme.requests.at(-1))).toEqual([expect.stringContaining('5433')])
})

test('the words last through three compactions, a restart and a change of mind, and the anchors reach the summarizer', async () => {
  const gptme = await realGptme({ files: NO_TAIL, variables: { GPTME_AUTOCOMPACT_KEEP_HEAD: '0' } })
  const change = '端口改成 6543 吧，5433 被占了。'
  await gptme.run(
    [RULE, '/anchor add 门是红色的', '/compact', change, '/compact', '继续'],
    [cat, '好的。', cat, '改了。'],
  )
  await gptme.run(['接着做', '/compact', '继续'], [cat, '好的。'], { args: ['--resume'] })
  expect(gptme.compactions.map(body => /门是红色的"\n请逐字/.test(wholeText(body)))).toEqual([true, true, true])
  const last = wholeText(gptme.requests.at(-1))
  expect(last.match(/⚠️ 前提/g)).toHaveLength(1)
  expect(last).toMatch(new RegExp(`门是红色的.*${RULE}.*${change}`, 's'))
})

test('what gptme drops to get over an overflow is carried', async () => {
  const gptme = await realGptme({ files: NO_TAIL, variables: { GPTME_AUTOCOMPACT_KEEP_HEAD: '0' } })
  const tooLong = {
    refusal: { code: 'context_length_exceeded', message: "This model's maximum context length is 9 tokens." },
  }
  // gptme first trims what it can, and drops steps only when that is refused too.
  await gptme.run([RULE, '再说一段', '继续'], [prose(1), prose(2), tooLong, tooLong])
  const last = gptme.requests.at(-1)
  expect([wholeText(last).includes('on topic1'), warningsIn(last)]).toEqual([false, [expect.stringContaining('5433')]])
})

test('an automatic compaction is guarded', async () => {
  const files = { ...NO_TAIL, 'strategies.yml': 'mode: safe' }
  const gptme = await realGptme({
    files,
    variables: { GPTME_CONTEXT_BUDGET: '9000', GPTME_AUTOCOMPACT_KEEP_HEAD: '0' },
  })
  await gptme.run([RULE, '接着做'], [`${prose(1)}\n${prose(2)}\n${prose(3)}`, cat])
  expect(gptme.compactions).toHaveLength(1)
  expect(warningsIn(gptme.requests.at(-1))).toEqual([expect.stringContaining('5433')])
})

test('the task stays in sight when only the originals outgrow the window', async () => {
  const files = Object.fromEntries(times(9, n => [`${n}.log`, serviceLog(300).replaceAll('items', `shelf${n}`)]))
  const gptme = await realGptme({ files, variables: { GPTME_CONTEXT_LENGTH: '30000' } })
  const { printed } = await gptme.run(
    [RULE],
    times(9, n => ['shell', `cat ${n}.log`]),
  )
  expect(printed).toContain('limit_log fired')
  expect(gptme.requests.map(request => wholeText(request).includes(RULE))).toEqual(times(10, () => true))
})

test('the anchor list is kept by the tool and by the command, and /density reports, at no cost to the model', async () => {
  const gptme = await realGptme({ files: { 'a.log': LOG } })
  const prompts = ['Start.', '/anchor --workspace add $(never) "run"', '/density', 'Finish.']
  const { printed } = await gptme.run(prompts, [['premise_anchor', 'add port is 5433'], cat, 'Done.'])
  expect(readFileSync(join(gptme.cwd, '.dsh-meow/anchors.md'), 'utf8')).toMatch(/port is 5433\n.*\$\(never\) "run"/)
  expect(printed).toMatch(/balanced: about \d+ tokens saved, net · 3 requests · 1 rewrites/)
  expect(printed).toContain('on: entry rewrites, recall, history edits, guard')
  expect(wholeText(gptme.requests.at(-1))).not.toMatch(/\/density\s|tokens saved|\/anchor\s/)
  expect(wholeText(gptme.requests.at(-1))).toContain('【标注】"$(never)')
})

test('/anchor and doctor speak Chinese by the system’s language', async () => {
  const [gptme, chinese] = [await realGptme(), { LC_MESSAGES: 'zh_CN.UTF-8' }]
  const { printed } = await gptme.run(['Start.', '/anchor add Fridays'], ['Done.'], chinese)
  expect(printed).toContain('已添加：Fridays')
  expect((await gptme.guard(['doctor'], chinese)).out).toContain('正常    gptme：样例已改写')
})

test('a summary model that fails leaves previews, with the trimmer’s settings', async () => {
  const files = {
    ...Object.fromEntries(times(5, n => [`note${n}`, prose(n)])),
    'a.log': LOG,
    'strategies.yml': 'prices: none',
  }
  const config =
    '[plugin.tooloutput_trimmer]\nrecent_turns = 2\npreview_chars = 400\nsummarize = true\nraw_tool_prefixes = ["cat "]\n'
  const gptme = await realGptme({ files, config })
  await gptme.run(['Go.'], [cat, ...times(5, n => ['shell', `awk 1 note${n}`])])
  expect(gptme.summaries.length).toBeGreaterThan(0)
  const last = wholeText(gptme.requests.at(-1))
  expect(times(5, n => last.includes(`Remark 50 on topic${n}`))).toEqual([false, false, false, true, true])
  expect(last).toContain('Remark 2 on topic0')
  expect(isRaw(gptme.requests.at(-1))).toBe(true)
})

test('GPTME_TRIM_BYPASS switches it off, and after uninstall the conversation still resumes', async () => {
  const gptme = await realGptme({ files: { 'a.log': LOG } })
  await gptme.run(['Check.'], [cat])
  await gptme.run(['Again.'], [], { args: ['--resume'], GPTME_TRIM_BYPASS: '1' })
  await gptme.guard(['uninstall', 'gptme'])
  const { status, printed } = await gptme.run(['Once more.'], [], { args: ['--resume'] })
  expect(status, printed).toBe(0)
  expect(gptme.requests.slice(1).map(isRaw)).toEqual([false, true, true])
})

const HELLO = `require('readline').createInterface({ input: process.stdin }).on('line', line => {
  const { id, op } = JSON.parse(line)
  if (op === 'hello') console.log(JSON.stringify({ v: 1, id, ok: { timeoutMs: 500 } }))`

test.each([
  ['Node is missing', ['/nowhere/no-node'], 'no-node was not found'],
  ['it dies', [process.execPath, '-e', 'process.exit(1)'], 'the bridge has ended'],
  ['it hangs', [process.execPath, '-e', `${HELLO}; else for (;;); })`], 'did not answer within 0.5 s'],
  ['it speaks another version', [process.execPath, '-e', `${HELLO.replace('v: 1', 'v: 2')} })`], 'speaks version 2'],
])('gptme carries on with its originals, and says so once, when %s', async (_, command, cause) => {
  const gptme = await realGptme({ files: { 'a.log': LOG } })
  gptme.launchWith(...command)
  const { status, printed } = await gptme.run(['Check.'], [cat, ['shell', 'sleep 2.5'], ['shell', 'true']])
  expect(status, printed).toBe(0)
  expect(gptme.requests.slice(1).map(isRaw)).toEqual([true, true, true])
  expect(printed.match(/Density Guard: .*/g)).toEqual([expect.stringContaining(cause)])
})

test('a step sends only its new messages, a killed bridge comes back with the same bytes, and none outlives gptme', async () => {
  const gptme = await realGptme({ files: { 'a.log': LOG } })
  const [pid, lines] = ['pid', 'lines'].map(name => join(scratch(), name))
  gptme.launchWith(
    'bash',
    '-c',
    'echo $$ > "$0"; exec "$2" "$3" bridge < <(tee -a "$1")',
    pid,
    lines,
    process.execPath,
    BIN,
  )
  const killBridge = ['ipython', `import os; os.kill(int(open("${pid}").read()), 9)`]
  const killGptme = () => void gptme.process.kill('SIGKILL')
  await gptme.run(['Check.'], [cat, ['shell', 'true'], killBridge, ['shell', 'sleep 1.5'], killGptme])
  expect(gptme.requests.slice(1).map(isRaw)).toEqual([false, false, true, false])
  expect(gptme.requests[4].messages.slice(0, gptme.requests[2].messages.length)).toEqual(gptme.requests[2].messages)
  const prepares = jsonLines(lines).filter(({ op }) => op === 'prepare')
  expect(prepares.slice(0, 3).map(({ messages }) => JSON.stringify(messages).includes('/items/77'))).toEqual([
    false,
    true,
    false,
  ])
  const state = `/proc/${readFileSync(pid, 'utf8').trim()}/cmdline`
  await vi.waitUntil(() => !existsSync(state) || readFileSync(state).length === 0, { timeout: 20_000 })
})

test('doctor proves the sample in gptme, and names the fix for shadow mode, a bypass and a missing Node', async () => {
  const gptme = await realGptme()
  const findings = async variables => {
    const { status, out } = await gptme.guard(['doctor', '--json'], variables)
    return { exit: status, ...Object.fromEntries(JSON.parse(out).findings.map(({ part, ...rest }) => [part, rest])) }
  }
  expect(await findings()).toMatchObject({
    exit: 0,
    gptme: { status: 'ok', text: expect.stringMatching(/rewritten .* and recalled/) },
    'gptme-server': { status: 'note' },
  })
  expect(await findings({ DENSITY_MODE: 'shadow' })).toMatchObject({
    exit: 0,
    gptme: { fix: expect.stringContaining('mode: balanced') },
  })
  expect((await findings({ GPTME_TRIM_BYPASS: '1' })).gptme.text).toContain('GPTME_TRIM_BYPASS')
  gptme.launchWith('/nowhere/no-node')
  expect((await findings()).gptme.fix).toContain('density-guard install gptme')
})

test.each(['markdown', 'tool'])(
  'in the %s format an old script becomes a stub, and a call that copies it does not run',
  async format => {
    const gptme = await realGptme({ format, files: { 'a.log': LOG } })
    writeFileSync(join(process.env.DENSITY_HOME, 'strategies.yml'), 'extends: recommended\nprices: none\n')
    const shell = command => ['shell', format === 'tool' ? { command } : command]
    const script = linesOf(30, i => `true "the step number ${i} of the setup is done"`)
    const stubIn = body => /\[density #[^\]]+\] \[stub, [^\]]+\]/.exec(JSON.stringify(body))[0]
    const copy = body => shell(`echo '${stubIn(body)}' > copied.txt`)
    await gptme.run(['Set it up.'], [shell(script), ...times(16, i => shell(`true ${i}`)), copy])
    expect(JSON.stringify(gptme.requests.at(-1))).not.toContain('step number 12')
    expect(existsSync(join(gptme.cwd, 'copied.txt'))).toBe(false)
    expect(wholeText(gptme.requests.at(-1))).toContain('Density Guard did not run this call')
  },
)
