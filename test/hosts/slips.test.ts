import { spawnSync } from 'node:child_process'
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Engines } from '../../src/engines.js'
import { cli, ROOT } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const under = (policy: string | Buffer, ...args: string[]) => {
  const cwd = scratch()
  writeFileSync(join(cwd, 'strategies.yml'), policy)
  return cli(args, { cwd })
}

test.each(['，', '、', '；', ' ', '\u3000', ';'])('a privacy rule holds for names that are joined by "%s"', mark => {
  const policy = `protectedTools: [cairn_${mark}safe]\nrules:\n  - { tools: [vault${mark}kubectl], archive: false }\n`
  const { out, err } = under(policy, 'strategies', '--json', '--tool', 'kubectl')
  expect(JSON.parse(out)).toMatchObject({
    policy: { protectedTools: { value: ['cairn_', 'safe'] } },
    rules: [{ archive: false, applies: true }],
  })
  expect(err).toContain('strategies.yml:3: "tools" is read as ["vault","kubectl"]')
})

test.each(['strategies.yaml', 'strategies.yml.txt', 'strategy.yml'])('%s is not ignored in silence', name => {
  const folder = scratch({ [name]: 'mode: shadow' })
  for (const place of [{ cwd: folder }, { env: { DENSITY_HOME: folder } }])
    expect(cli(['strategies'], place).err).toContain(`${name} is not read`)
})

test.each([
  ['guard: no', /nearest is "off"/],
  ['mode: off', /nearest is "shadow"/],
  ['strategies:\n  pruner: false', /:2: .*write pruner: { enabled: false }/],
  ['mode:shadow', /:1: put a space after the colon/],
  ['extends: paper\n\nmode:shadow\nguard: off', /:3: put a space after the colon/],
  ['rules:\n  - { tools: [vault], archive:false }', /:2: put a space after the colon/],
  ['extends: paper\n\n# A comment.\n mode: shadow', /:4: this line is indented/],
  ['extends: paper\n\n# strategies:\n  pruner:\n    enabled: false', /:4: this line is indented/],
  ['guard: x\nmode: x\nmdoe: x', /:1: .*\n.*:2: .*\n.*:3: /],
])('the hint for %j points the right way', (policy, hint) => {
  expect(under(policy, 'strategies')).toMatchObject({ status: 2, err: expect.stringMatching(hint) })
})

test("init says that the home folder's file no longer applies, and prints only the path", () => {
  const { out, err } = cli(['init'], { env: { DENSITY_HOME: scratch({ 'strategies.yml': 'mode: shadow' }) } })
  expect(out).toMatch(/^.*strategies\.yml\n$/)
  expect(err).toContain('no longer applies in this folder')
})

test('doctor fails neither a chosen shadow mode nor GBK', () => {
  const { status, out } = under(Buffer.from('# \xd6\xd0\xce\xc4\nmode: shadow\n', 'latin1'), 'doctor')
  expect(out).toMatch(/^warning .*read as GBK.*\nnote .*shadow mode/m)
  expect(status).toBe(0)
})

test("doctor names a parent folder's file, and leaves no text in the archive", () => {
  const cwd = join(scratch({ 'strategies.yml': 'mode: shadow' }), 'a', 'b')
  mkdirSync(cwd, { recursive: true })
  expect(cli(['doctor'], { cwd }).out).toContain('strategies.yml does not apply in this subfolder')
  expect(cli(['doctor']).out).toContain(' in 0 text(s)')
})

test("doctor names the line of an entry that follows the [] in DSH's patch", () => {
  const DSH_HOME = scratch({
    'profiles/web/package.json': JSON.stringify({ dependencies: { 'density-guard': '*' } }),
    'profiles/web/node_modules/density-guard/dist/bin/density-guard.js': '',
    'profiles/web/cordis.patch.yml': '[]\n- id: density-guard\n',
  })
  expect(cli(['doctor', '--locale', 'zh'], { env: { DSH_HOME } }).out).toMatch(/cordis.patch.yml:2: YAML 语法错误/)
})

test.each([
  [['install', 'codex'], 'density-guard run -- codex'],
  [['install', 'nothing'], 'claude-code, dsh'],
  [['install', '--help'], 'opencode'],
  [['install', 'pi'], 'pi is not on the PATH'],
  [['uninstall', 'pi'], 'originals stay'],
  [['anchor', 'add', 'the key is blue'], 'anchors.md'],
  [['recall', 'all', '--pattern', '('], 'Use --query'],
  [['measure', 'a.json'], 'stay in sight'],
  [['replay', 'a.json', '--locale', 'zh'], '无法作为会话记录读取'],
  [['strategies', '--locale', 'zh'], '预设 recommended'],
])('%j says "%s"', (args, words) => {
  const { out, err } = cli(args, { cwd: scratch({ 'a.json': '{}' }), env: { HOME: scratch(), PATH: scratch() } })
  expect(out + err).toContain(words)
})

test("a wrong value in a host's own settings is blamed on their file", async () => {
  const engines = new Engines(JSON.parse('{"mode":"x"}'), undefined, () => undefined, 'cordis.patch.yml')
  await engines.for(scratch())
  await engines.close()
  expect(engines.problems).toEqual([expect.stringMatching(/^cordis.patch.yml: "mode"/)])
})

test.each([
  ['1.0.0', /^正在构建.*\n$/],
  ['2.0.0', /^正在安装.*\nnpm ci .*\n正在构建.*\n$/],
])('a clone says that it builds, and installs again only for a changed lock file (%s)', (version, said) => {
  const lock = (version: string) => JSON.stringify({ packages: { 'node_modules/a': { version } } })
  const cwd = scratch({
    'src/a.ts': '',
    'scripts/build.mjs': '',
    'node_modules/esbuild/a': '',
    'node_modules/vitest/a': '',
    'node_modules/.package-lock.json': lock('1.0.0'),
    'package-lock.json': lock(version),
    'bin/npm': '#!/bin/sh\necho npm "$@"\n',
  })
  chmodSync(join(cwd, 'bin/npm'), 0o755)
  const env = { ...process.env, LC_ALL: 'zh_CN.UTF-8', PATH: `${cwd}/bin:${process.env.PATH}` }
  expect(String(spawnSync(process.execPath, [`${ROOT}scripts/ensure-built.mjs`], { cwd, env }).stderr)).toMatch(said)
})
