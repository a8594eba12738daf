import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { compress, markerIn } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { prose, records, recordsJson, serviceLog, unifiedDiff } from '../support/texts.js'

describe('compress', () => {
  test('prints exactly what the library gives, and recall --all every byte of the original', async () => {
    const input = `\ufeff${serviceLog(90, { 5: 'INFO 你好 😀' }).replaceAll('\n', '\r\n')}\r\n`
    const { out, err, status } = cli(['compress', '-'], { input })
    expect([status, out]).toEqual([0, (await compress(input)).text])
    expect(err).toMatch(/^log-stats: \d+ → \d+ tokens \(estimated\)\n$/)
    expect(cli(['recall', markerIn(out), '--all']).bytes).toEqual(Buffer.from(input))
  })

  test('is a session of its own each time', () => {
    expect([1, 2].map(() => cli(['compress'], { input: prose() }).out)).toEqual([prose(), prose()])
  })

  test.each([
    ['bytes that are not UTF-8', Buffer.concat([Buffer.from(serviceLog()), Buffer.from([0xff, 0xc3])])],
    ['UTF-16', Buffer.from(recordsJson(), 'utf16le')],
    ['nothing', Buffer.alloc(0)],
  ])('passes %s through', (_, input) => {
    expect(cli(['compress'], { input })).toMatchObject({
      status: 0,
      bytes: input,
      err: expect.stringContaining('unchanged'),
    })
  })

  test('follows its flags over the policy file, and the file over recommended', () => {
    const cwd = scratch({
      'strategies.yml': 'policy: strict\nlocale: zh\n',
      'off.yml': 'mode: shadow',
      'package.json': recordsJson(),
    })
    const run = (...flags) => cli(['compress', 'package.json', ...flags], { cwd })
    expect(run().out).toBe(recordsJson())
    expect(run('--policy', 'quality').out).toContain('原文')
    expect(run('--policy', 'quality', '--locale', 'en').out).toContain('original')
    expect(run('--policy', 'quality', '--tool', 'cairn_get').err).toContain('protected-tool')
    expect(run('--policy', 'quality', '--tool', 'read').err).toContain('editable-file')
    expect(run('--config', 'off.yml')).toMatchObject({
      out: recordsJson(),
      err: expect.stringContaining('with it on, json-csv'),
    })
  })
})

test('recall narrows by its flags', () => {
  const marker = markerIn(cli(['compress'], { input: serviceLog() }).out)
  expect(cli(['recall', marker, '--pattern', 'items/5\\d ', '--count']).out).toContain('10 matches')
  expect(cli(['recall', marker.slice(1), '--lines', '50']).out.split('\n')[1]).toBe(
    `50:${serviceLog().split('\n')[49]}`,
  )
})

test('expand needs no archive', () => {
  const input = cli(['compress'], { input: recordsJson() }).out
  expect(cli(['expand'], { input: `${input}\n`, env: { DENSITY_HOME: scratch() } }).out).toBe(JSON.stringify(records()))
})

test('init writes a policy that works, and replaces none unasked', () => {
  const cwd = scratch()
  expect(cli(['init'], { cwd }).status).toBe(0)
  expect(readFileSync(join(cwd, 'strategies.yml'), 'utf8')).toMatch(/^extends: recommended$/m)
  expect(cli(['compress'], { cwd, input: recordsJson() }).out).toContain('table of 30 rows')
  expect(cli(['init'], { cwd })).toMatchObject({ status: 2, err: expect.stringContaining('--force') })
})

test('trust lets a workspace name a folder outside it, until it is revoked', () => {
  const outside = scratch()
  const cwd = scratch({ 'strategies.yml': `archiveDir: ${outside}` })
  const run = () => cli(['compress'], { cwd, input: serviceLog() }).err
  expect([run(), filesBelow(outside)]).toEqual([expect.stringContaining('not trusted'), []])
  cli(['trust'], { cwd })
  expect([run(), filesBelow(outside).length]).toEqual([expect.not.stringContaining('not trusted'), 2])
  cli(['trust', '--revoke'], { cwd })
  expect(run()).toContain('not trusted')
})

test('measure reports each file and stores nothing', () => {
  const folder = scratch({
    'a.json': recordsJson(),
    'b/app.log': serviceLog(100, { 50: 'ERROR bad /etc/app/key' }),
    'c.md': prose(),
    'd.bin': Buffer.from([255]),
  })
  const { files, total } = JSON.parse(cli(['measure', folder, '--json']).out)
  expect(files).toMatchObject([
    { file: 'a.json', kind: 'json', strategy: 'json-csv', detailSurvival: 100 },
    { file: join('b', 'app.log'), kind: 'log', strategy: 'log-stats', hardFactSurvival: 11 },
    { file: 'c.md', kind: 'prose', skipReason: 'kept-kind', ratio: 1 },
    { file: 'd.bin', skipReason: 'binary' },
  ])
  expect(total.ratio).toBeCloseTo(total.tokensAfter / total.tokensBefore, 2)
  expect(cli(['measure', folder]).out).toMatch(/c\.md +prose +skipped: kept-kind/)
  expect(filesBelow(process.env.DENSITY_HOME)).toEqual([])
})

test.each([
  [['compress', 'absent.txt'], 'cannot read absent.txt: there is no such file'],
  [['compress', '.'], 'it is a folder'],
  [['compress', '--policy', 'wild'], 'strict, quality, aggressive'],
  [['compress', '--config', 'absent.yml'], 'cannot read the policy file'],
  [['recall', 'density-0badc0de'], 'The archive has no #density-0badc0de'],
  [['recall', 'density-0badc0de', '--all', '--lines', '3'], 'cannot be used with'],
  [['expand'], 'not a lossless rewrite'],
  [['measure', 'absent'], 'no such file or folder'],
  [['squash'], 'unknown command'],
])('%j exits 2 and names the cause', (args, cause) => {
  expect(cli(args, { input: 'plain' })).toMatchObject({ status: 2, out: '', err: expect.stringContaining(cause) })
})

test('expand refuses an excerpt, and a table that lost its end', () => {
  const rewrites = [
    cli(['compress'], { input: unifiedDiff() }).out,
    cli(['compress'], { input: recordsJson() }).out.slice(0, -90),
  ]
  expect(rewrites.map(input => cli(['expand'], { input }).status)).toEqual([2, 2])
})
