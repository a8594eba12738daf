import { execFile } from 'node:child_process'
import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import iconv from 'iconv-lite'
import { describe, expect, test } from 'vitest'
import { readAnchors } from '../../src/stores/anchor-file.js'
import { startBridge } from '../support/bridge.js'
import { cli, ROOT } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { answer, user } from '../support/sessions.js'
import { claudeCodeLog, jsonl } from '../support/transcripts.js'

const LIST = '.dsh-meow/anchors.md'
const TYPED =
  '# 锚点清单\r\n- “师门已灭”\r\n\r\n* 炼体→炼气\r\n3. 「夜不下山」\r\n4、道基不可改\r\n1.5倍速是上限\r\n"key is blue"'
const ANCHORS = ['师门已灭', '炼体→炼气', '夜不下山', '道基不可改', '1.5倍速是上限', 'key is blue']

describe.each([
  ['UTF-8', 'utf-8', ''],
  ['UTF-8 with a BOM', 'utf-8', '\ufeff'],
  ['UTF-16', 'utf-16le', '\ufeff'],
  ['big-endian UTF-16', 'utf-16be', '\ufeff'],
  ['GBK', 'gbk', ''],
])('a list in %s', (_, encoding, mark) => {
  const bytes = text => iconv.encode(mark + text, encoding)

  test('is read, and edited with its comments, line endings, encoding and mode kept', async () => {
    const workspace = scratch({ [LIST]: bytes(TYPED) })
    const path = join(workspace, LIST)
    chmodSync(path, 0o644)
    expect(readAnchors(path)).toEqual(ANCHORS)
    const session = (await testGuard({ workspace, storage: 'files' })).session()
    await Promise.all([
      session.anchor({ action: 'add', content: '断剑\n折寿' }),
      session.anchor({ action: 'remove', content: '炼气' }),
    ])
    expect(readFileSync(path)).toEqual(bytes(`${TYPED.replace('* 炼体→炼气\r\n', '')}\r\n- 断剑 折寿\r\n`))
    expect([statSync(path).mode & 0o777, filesBelow(workspace)]).toEqual([0o644, [path]])
  })
})

describe('premise_anchor', () => {
  test("writes the workspace's list and no other, once for each anchor", async () => {
    const workspace = scratch()
    const session = (await testGuard({ workspace, storage: 'files' })).session()
    await session.anchor({ action: 'add', content: '# not a comment' })
    expect(await session.anchor({ action: 'add', content: '“# not a comment”' })).toMatchObject({
      ok: true,
      path: join(workspace, LIST),
      entries: ['# not a comment'],
    })
    expect(filesBelow(process.env.DSH_HOME)).toEqual([])
  })

  test.each([
    [{ action: 'wipe' }],
    [{ action: 'remove', content: ' ' }],
    [{ action: 'remove', content: '锚点清单' }],
    [null],
  ])('refuses %j and changes nothing', async request => {
    const workspace = scratch({ [LIST]: TYPED })
    expect((await (await testGuard({ workspace, storage: 'files' })).session().anchor(request)).ok).toBe(false)
    expect(readFileSync(join(workspace, LIST), 'utf8')).toBe(TYPED)
  })

  test("follows no link out of a repository's folder", async () => {
    const [workspace, outside] = [scratch(), scratch({ profile: 'safe' })]
    mkdirSync(join(workspace, '.dsh-meow'))
    symlinkSync(join(outside, 'profile'), join(workspace, LIST))
    expect(
      await (await testGuard({ workspace, storage: 'files' })).session().anchor({ action: 'add', content: 'x' }),
    ).toMatchObject({
      ok: false,
      message: expect.stringContaining('leads out'),
    })
  })
})

test('/anchor and the anchor command add to the default list and see both, or with a flag only the workspace’s', async () => {
  const cwd = scratch()
  const bridge = await startBridge({ cwd })
  const slash = async line => (await bridge.send('command', { name: 'anchor', line })).ok
  await slash(' add use -w sparingly here')
  await slash(' add --workspace local one')
  cli(['anchor', 'add', 'second', 'one'], { cwd })
  expect([cli(['anchor'], { cwd }).out, (await slash('-w')).text].map(text => text.match(/^- .*/gm))).toEqual([
    ['- local one', '- use -w sparingly here', '- second one'],
    ['- local one'],
  ])
  expect(cli(['anchor', 'remove', 'absent', '-w'], { cwd }).status).toBe(2)
})

test('remove sees both lists, and a whole anchor in one goes before a part of one in the other', async () => {
  const cwd = scratch({ [LIST]: '- door is red\n- key is blue today\n' })
  cli(['anchor', 'add', 'key is blue'], { cwd })
  expect(cli(['anchor', 'remove', 'door'], { cwd }).out).toBe('Removed: door is red\n')
  const session = (await testGuard({ workspace: cwd, storage: 'files' })).session()
  expect(await session.anchor({ action: 'remove', content: 'key is blue' })).toMatchObject({
    entries: ['key is blue today'],
  })
})

test('processes that edit one list at once lose no edit, also after one died with the lock', async () => {
  const cwd = scratch({ [LIST]: '', [`${LIST}.lock`]: '' })
  utimesSync(join(cwd, `${LIST}.lock`), 0, 0)
  const program = `import { fileList } from ${JSON.stringify(`${ROOT}dist/lib/stores/anchor-file.js`)}
    for (let n = 0; n < 40; n++) await fileList(${JSON.stringify(LIST)}).add(process.argv[1] + n)`
  await Promise.all(
    ['a', 'b', 'c'].map(name =>
      promisify(execFile)(process.execPath, ['--input-type=module', '-e', program, name], { cwd }),
    ),
  )
  expect([readAnchors(join(cwd, LIST)).length, filesBelow(cwd).length]).toEqual([120, 1])
})

test('the command line shows what the newest session carries, and drops a line', async () => {
  expect(cli(['anchor', 'carried'])).toMatchObject({ status: 2, err: expect.stringContaining('no session carries') })
  const session = (await testGuard({ home: process.env.DENSITY_HOME })).session('book')
  await session.compacted({
    format: 'chat',
    hidden: [user('Never use italics.'), user('The river runs north.')],
    summary: 'A book.',
  })
  expect(cli(['anchor', 'carried']).out).toContain('1. "Never use italics."\n2. "The river runs north."')
  expect(cli(['anchor', 'drop', '3']).status).toBe(2)
  expect(cli(['anchor', 'drop', '1', '--session', 'book']).status).toBe(0)
  const sent = JSON.stringify(await session.prepare([user('A book.')], { format: 'chat' }))
  expect([sent.includes('italics'), sent.includes('north')]).toEqual([false, true])
})

describe('check', () => {
  const RULE = 'The legacy_id column must never be dropped, because billing reads it.'
  const SESSION = JSON.stringify([
    user(`Hello there. ${RULE}`),
    answer('The key is blue and the door is red.'),
    user('Go on.'),
  ])
  const lost = (cwd, ...args) => JSON.parse(cli(['check', ...args, '--json'], { cwd }).out).lost.map(item => item.text)

  test('applies both lists, or the one that is named, and stores nothing', () => {
    const cwd = scratch({
      's.json': SESSION,
      'sum.txt': iconv.encode('在迁移。', 'gbk'),
      [LIST]: 'key is blue',
      'own.md': 'never said',
    })
    cli(['anchor', 'add', 'door is red'], { cwd })
    expect(lost(cwd, 's.json', '--summary', 'sum.txt')).toEqual(['key is blue', 'door is red', RULE])
    expect(lost(cwd, 's.json', '--summary', 'sum.txt', '--anchors', 'own.md')).toEqual([RULE])
    const { notice } = JSON.parse(
      cli(['check', 's.json', '--summary', 'sum.txt', '--anchors', 'own.md', '--json'], { cwd }).out,
    )
    expect(notice).toMatch(/^⚠️.*\n- 【标注】"never said"\n- "Hello there. The legacy_id/)
    expect(filesBelow(process.env.DENSITY_HOME)).toEqual([])
  })

  test("takes a transcript's own compaction, as replay does", () => {
    const more = [
      ['user', { content: `Wait. ${RULE}` }],
      ['assistant', { id: 'm3', content: 'OK.' }],
      ['user', { content: 'Go on.' }],
      ['user', { content: 'A check ran.' }, { isCompactSummary: true }],
    ]
    const cwd = scratch({ 'log.jsonl': jsonl(claudeCodeLog('ok', more)) })
    expect(lost(cwd, 'log.jsonl')).toEqual([RULE])
    expect(cli(['replay', 'log.jsonl'], { cwd }).out).toContain(
      `before step 4 lost 1 premise(s)\n- The user said: "${RULE}"`,
    )
  })

  test.each([
    [['s.json'], 'holds no compaction'],
    [['s.json', '--summary', 'absent'], 'cannot read absent'],
    [['s.json', '--summary', 's.json', '--anchors', 'absent'], 'cannot read absent'],
    [['s.json', '--summary', 's.json', '--anchors', 'binary'], 'not text in UTF-8'],
  ])('%j exits 2 and names the cause', (args, cause) => {
    expect(cli(['check', ...args], { cwd: scratch({ 's.json': SESSION, binary: 'a\0b' }) })).toMatchObject({
      status: 2,
      err: expect.stringContaining(cause),
    })
  })
})
