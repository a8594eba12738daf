import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { cli } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const ZH = { LANG: 'zh_CN.UTF-8' }
const HAN = /\p{Script=Han}/u
/** Three words in a row outside quoted commands, where Chinese has only names and terms. */
const englishIn = text => text.replace(/`.*?`/g, '').match(/\b[a-z]+ [a-z]+ [a-z]+\b/gi) ?? []

function folderWith(files, folder = scratch()) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

/** A user with an empty home folder, and no host on the PATH. */
function user() {
  const HOME = scratch()
  return { HOME, PATH: scratch(), XDG_CONFIG_HOME: join(HOME, '.config'), PI_CODING_AGENT_DIR: join(HOME, 'pi') }
}

describe('the language at the terminal', () => {
  it.each([
    ['en', [], {}, ''],
    ['zh', [], ZH, ''],
    ['zh', [], { LC_MESSAGES: 'zh_TW' }, ''],
    ['en', [], { ...ZH, LC_MESSAGES: 'en_US' }, ''],
    ['en', [], { ...ZH, LC_MESSAGES: 'zh_CN', LC_ALL: 'C' }, ''],
    ['zh', [], { ...ZH, LC_ALL: '' }, 'locale: auto'],
    ['zh', [], {}, 'locale: zh'],
    ['zh', [], {}, '{"locale": "zh"}'],
    ['zh', [], {}, 'mode: [\nlocale: zh'],
    ['en', [], {}, '# locale: zh'],
    ['en', [], ZH, 'locale: en'],
    ['en', [], { DENSITY_LOCALE: 'en' }, 'locale: zh'],
    ['en', [], { DENSITY_LOCALE: 'auto' }, 'locale: zh'],
    ['zh', ['--locale', 'zh'], { DENSITY_LOCALE: 'en' }, 'locale: en'],
    ['zh', ['--set', 'locale=zh'], { DENSITY_LOCALE: 'en' }, ''],
    ['en', ['--locale=en', '--set', 'locale=zh'], ZH, ''],
    ['zh', ['--config', 'other.yml'], {}, 'locale: en'],
  ])('is %s with the flags %j, the variables %j and the file %j', (locale, flags, env, policy) => {
    const cwd = folderWith({ 'strategies.yml': policy, 'other.yml': 'locale: zh' })
    const { status, out } = cli(['compress', '--help', ...flags], { cwd, env })
    expect([status, out.split(' ')[0]]).toEqual([0, locale === 'zh' ? '用法：' : 'Usage:'])
  })

  it("is that of the home folder's file where the workspace has none", () => {
    folderWith({ 'strategies.yml': 'locale: zh' }, process.env.DENSITY_HOME)
    expect(cli(['--help']).out).toMatch(/^用法：/)
  })

  it.each(['compress', 'stats'])('shows a usage error of %s once, on standard error, with status 2', command => {
    expect(cli([command, '--zzzzzz'], { env: ZH })).toMatchObject({
      status: 2,
      out: '',
      err: "错误：没有选项 '--zzzzzz'\n（加 --help 查看用法）\n",
    })
  })
})

describe('install and uninstall in Chinese', () => {
  it.each(['claude-code', 'gptme', 'pi', 'opencode'])('say what they did in %s', host => {
    const env = { ...user(), ...ZH }
    const said = ['install', 'uninstall', 'uninstall'].map(action => cli([action, host], { env }).out)
    expect(said).toEqual([/^已安装到 /, /^已(?:从|删除)/, /没有安装本插件。\n$/].map(one => expect.stringMatching(one)))
    expect(said.flatMap(englishIn)).toEqual([])
  })

  it.each([
    [['install', 'pi', '--profile', 'web'], {}, '--profile 不适用于 pi'],
    [['install', 'dsh', '--profile', 'a b'], {}, '不是有效的 profile 名'],
    [
      ['install', 'gptme'],
      { '.config/gptme/config.toml': '[plugins]\npaths = 1' },
      '第 2 行的 "paths" 不是列表；文件未作改动',
    ],
    [['install', 'pi'], { 'pi/extensions/density-guard.ts': 'mine' }, '不是 density-guard 写的'],
  ])('refuse %j with the cause', (args, files, cause) => {
    const env = user()
    folderWith(files, env.HOME)
    const { status, err } = cli([...args, '--locale', 'zh'], { env })
    expect([status, err, englishIn(err)]).toEqual([2, expect.stringContaining(cause), []])
  })
})

describe('--json', () => {
  it('is the same in both languages for a stored session', () => {
    const input = JSON.stringify(Array.from({ length: 200 }, (_, id) => ({ id, state: 'open' })))
    cli(['compress', '--session', 'one'], { input })
    for (const args of [['stats'], ['explain', 'one']]) {
      const english = cli([...args, '--json']).out
      expect(english).toContain('only tool results were handed in')
      expect(cli([...args, '--json'], { env: ZH }).out).toBe(english)
      expect(cli([...args, '--json', '--locale', 'zh']).out).toBe(english)
      expect(cli(args, { env: ZH }).out).toMatch(HAN)
    }
  })
})
