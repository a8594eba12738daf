import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { describe, expect, test } from 'vitest'
import { readTranscript } from '../../src/formats/transcripts/read.js'
import { readSettings } from '../../src/hosts/run/settings-file.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { jsonl } from '../support/transcripts.js'

const LIST = '.dsh-meow/anchors.md'
const RULE = '端口必须是五四三三，不能改。'
const talk = text => [
  { role: 'user', content: text },
  { role: 'assistant', content: 'OK.' },
]
const NOT_UTF8 = /is not UTF-8 text.*(?:Save it as|convert it to) UTF-8/
const AS_GBK = 'is not UTF-8, so it was read as GBK'
const refused = { status: 2, out: '', err: expect.stringMatching(NOT_UTF8) }

describe('a transcript', () => {
  test.each([
    ['gbk', RULE],
    ['big5', '連接埠不許更改'],
    ['windows-1252', 'Die Größe bleibt'],
    ['utf-16le', 'The port stays'],
    ['utf-32le', '\ufeffThe port stays'],
  ])('in %s is refused, as a document and as a log', (encoding, text) => {
    for (const written of [JSON.stringify(talk(text), null, 1), jsonl(talk(text))])
      expect(() => readTranscript(iconv.encode(written, encoding), 'it')).toThrow(NOT_UTF8)
  })

  test('is read past a line that a crash tore within a character, but not past one line of GBK', () => {
    const [whole, line] = [Buffer.from(`${jsonl(talk(RULE)).trim()}\n`), JSON.stringify(talk(RULE)[0])]
    const around = middle => readTranscript(Buffer.concat([whole, middle, Buffer.from('\n'), whole]), 'it')
    expect(around(Buffer.from(line).subarray(0, -3))).toMatchObject({ skippedLines: 1, steps: { length: 4 } })
    expect(() => around(iconv.encode(line, 'gbk'))).toThrow('it:3 is not UTF-8')
  })
})

test('each command refuses GBK with its cause and cure, and compress passes it on untouched', () => {
  const [input, cwd] = [iconv.encode(JSON.stringify(talk(RULE)), 'gbk'), scratch({ summary: 'We talked.' })]
  for (const args of [['check', '--summary', 'summary'], ['replay'], ['explain'], ['expand'], ['import']])
    expect(cli(args, { input, cwd })).toMatchObject(refused)
  expect(cli(['compress'], { input })).toMatchObject({ status: 0, bytes: input, err: refused.err })
})

test.each([
  ['a session id in Windows-1252', 'windows-1252', ''],
  ['UTF-16', 'utf-16le', '\ufeff'],
])('an export with %s is refused, and stores nothing', (_, encoding, mark) => {
  cli(['compress', '--session', 'café'], { input: 'ok' })
  const [exported, env] = [cli(['export']).out, { DENSITY_HOME: scratch() }]
  expect(exported).toContain('café')
  expect(cli(['import'], { input: iconv.encode(mark + exported, encoding), env })).toMatchObject(refused)
  expect(cli(['export'], { env }).err).toContain('exported 0')
})

test("a strategy's module and a client's settings are refused in GBK", () => {
  const module = `export default { name: 'mine', phase: 'entry', priority: 1, propose: () => void '${RULE}' }`
  const cwd = scratch({
    'own.yml': 'strategies: { mine: { module: ./mine.mjs } }',
    'mine.mjs': iconv.encode(module, 'gbk'),
    'settings.json': iconv.encode(`{"note": "${RULE}"}`, 'gbk'),
  })
  expect(cli(['strategies', '--config', 'own.yml'], { cwd })).toMatchObject(refused)
  expect(() => readSettings(join(cwd, 'settings.json'), JSON.parse)).toThrow(NOT_UTF8)
})

test('a policy, a summary and a list in GBK are read, and each is named wherever the user looks', () => {
  const gbk = text => iconv.encode(text, 'gbk')
  const cwd = scratch({
    'strategies.yml': gbk('protectedTools: [保险柜]'),
    's.json': JSON.stringify(talk(RULE)),
    summary: gbk('在迁移。'),
    [LIST]: gbk('- 五四三三\n'),
  })
  const checked = cli(['check', 's.json', '--summary', 'summary', '--json'], { cwd })
  expect(JSON.parse(checked.out).lost[0].text).toBe('五四三三')
  for (const name of ['strategies.yml', 'summary', 'anchors.md']) expect(checked.err).toContain(`${name} ${AS_GBK}`)
  expect(cli(['anchor', 'list'], { cwd }).out).toContain(`anchors.md ${AS_GBK}`)
  expect(cli(['anchor', 'list', '--locale', 'zh'], { cwd }).out).toContain('已按 GBK 读取')
  const { out } = cli(['doctor'], { cwd })
  for (const name of ['strategies.yml', 'anchors.md']) expect(out).toContain(`${name} ${AS_GBK}`)
})

describe('a list', () => {
  async function listOf(bytes) {
    const workspace = scratch({ [LIST]: bytes })
    return {
      session: (await testGuard({ workspace, storage: 'files' })).session(),
      saved: () => readFileSync(join(workspace, LIST)),
    }
  }

  test.each([
    ['Windows-1252', Buffer.from('- Größe\r\n- 5 \x80 each\r\n', 'latin1')],
    ['Big5', Buffer.concat([iconv.encode('- 師門已滅', 'big5'), Buffer.from([0xa3, 0xa0, 0x0d, 0x0a])])],
  ])('in %s keeps every byte through edits, each of which says how it was read', async (_, bytes) => {
    const { session, saved } = await listOf(bytes)
    const said = { ok: true, message: expect.stringContaining(AS_GBK) }
    expect(await session.anchor({ action: 'add', content: 'key is blue' })).toMatchObject(said)
    expect(saved()).toEqual(Buffer.concat([bytes, Buffer.from('- key is blue\r\n')]))
    expect(await session.anchor({ action: 'remove', content: 'key is blue' })).toMatchObject(said)
    expect(saved()).toEqual(bytes)
  })

  test('in GBK that is also valid UTF-8 names the encoding that was assumed', async () => {
    const { session } = await listOf(iconv.encode('- 小写\n', 'gbk'))
    expect((await session.anchor({ action: 'list' })).message).toContain('was read as UTF-8')
  })

  test('in GBK is not cut down to what would be read as other text', async () => {
    const bytes = iconv.encode('- 小写\n- 师门已灭\n', 'gbk')
    const { session, saved } = await listOf(bytes)
    const answer = await session.anchor({ action: 'remove', content: '师门' })
    expect([answer, saved()]).toEqual([{ ok: false, message: expect.stringContaining('Save it as UTF-8') }, bytes])
  })
})
