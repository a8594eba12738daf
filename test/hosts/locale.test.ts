import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startEngine } from '../../src/compose.js'
import { describeFailure } from '../../src/core/contract/notifications.js'
import { createGuard } from '../../src/index.js'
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
    [['install', 'dsh'], {}, 'PATH 上没有 dsh：请先安装 DeepSeek Harness'],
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

it('init writes Chinese comments around the same settings', () => {
  const [english, chinese] = [{}, ZH].map(env =>
    readFileSync(cli(['init', '--preset', 'paper'], { env }).out.trim(), 'utf8'),
  )
  const settings = text => text.split('\n').filter(line => /^(?:# +)?[a-z][\w-]*:(?: (?:\S+|[[{].*))?$/.test(line))
  expect(settings(english)).toEqual(expect.arrayContaining(['extends: paper', '# guard: warn']))
  expect([settings(chinese), englishIn(chinese)]).toEqual([settings(english), []])
})

const MODULE = 'strategies:\n  mine: { module: ./mine.mjs }'

describe('an error in a policy that says "locale: zh"', () => {
  it.each([
    ['mdoe: safe', ':2: 配置中有未知的键 "mdoe"；最接近的有效名称是 "mode"'],
    ['mode: sfae', '"mode" 应为 shadow、safe、balanced 之一，不能是 "sfae"；最接近的是 "safe"'],
    ['write: maybe', '"write" 应为 true 或 false，现在是 "maybe"'],
    ['deadlineMs: 0', '"deadlineMs" 不能小于 1，现在是 0'],
    ['model: { name: m }', '"model" 缺少 "url"'],
    ['strategies: { pruner: { keep: 3 } }', '"keep" 是一个选项，应写在 "strategies.pruner" 的 "options" 下'],
    ['prices: { cached: 2, uncached: 1 }', '"prices.cached" 比 "prices.uncached" 还高'],
    ['rules: [{ archive: false }]', '每条规则都需要 "tools" 或 "models"'],
    ['mode：safe', ':2: 用了全角冒号'],
    ['mode: safe\nmode: safe', ':3: YAML 语法错误：同一个键写了两次'],
    ['strategies:\n\tdiff: {}', ':3: YAML 语法错误：缩进里有制表符'],
    ['archiveDir: "C:\\Users"', 'Windows 路径请用单引号'],
    [MODULE.replace('./mine', './absent'), ':3: 没有文件 '],
    [MODULE, '名为 "mine" 的策略无效：它的 "phase" 应为 entry、history、anchors 之一'],
  ])('is in Chinese for %j', (lines, message) => {
    const cwd = folderWith({ 'p.yml': `locale: zh\n${lines}\n`, 'mine.mjs': 'export default { name: "mine" }' })
    const { status, err } = cli(['compress', '--config', 'p.yml'], { cwd })
    expect([status, err, englishIn(err)]).toEqual([2, expect.stringContaining(message), []])
  })
})

describe('a running host', () => {
  it('is told in Chinese what an untrusted workspace may not do', () => {
    const cwd = folderWith({ 'strategies.yml': `locale: zh\narchiveDir: /elsewhere\n${MODULE}` })
    const { err } = cli(['compress'], { cwd })
    expect(err).toMatch(/:4: 已跳过 "mine"：.*density-guard trust.*\n.*:2: 已忽略 "archiveDir"：未受信任的工作区不能/)
    expect(englishIn(err)).toEqual([])
  })

  it('starts under a broken file, and speaks the language that the file names', async () => {
    const workspace = folderWith({ 'strategies.yml': 'mode: [\nlocale: zh\n' })
    await expect(createGuard({ workspace })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('YAML 语法错误'),
    })
    const engine = await startEngine({ workspace }, { lenient: true })
    onTestFinished(engine.close)
    expect(engine.notices).toEqual([expect.stringMatching(/YAML 语法错误.*\n修正之前只测量、不改写。$/)])
    expect((await engine.session('one').command('anchor', 'add x')).text).toBe('已添加：x')
  })

  it('announces a broken edit in Chinese, and stores it in English', async () => {
    const workspace = folderWith({ 'strategies.yml': 'mode: safe' })
    const [engine, said] = [await startEngine({ workspace }), []]
    engine.on('failure', failure => said.push(describeFailure(failure, engine.userLocale())))
    folderWith({ 'strategies.yml': 'locale: zh\nmdoe: safe' }, workspace)
    await engine.session('one').result({ text: 'Done.' })
    await engine.close()
    expect(said).toEqual([expect.stringMatching(/^配置出了问题：.*未知的键 "mdoe".*\n继续使用这次修改之前的配置。$/)])
    const { events } = await engine.records.read('one', 0)
    expect(events.find(({ type }) => type === 'failed').message).toMatch(/unknown key "mdoe".*\n.*stays in force\.$/)
    expect(JSON.stringify(events)).not.toMatch(HAN)
  })
})

describe('doctor', () => {
  it.each(['locale: zh', 'locale: zh\nmode: shadow', 'locale: zh\nmdoe: safe'])(
    'has every finding and cure in Chinese under %j, and the same JSON as in English',
    policy => {
      const [env, cwd] = [user(), folderWith({ 'strategies.yml': policy })]
      for (const host of ['claude-code', 'gptme', 'pi']) cli(['install', host], { env })
      cli(['compress'], { input: 'Done.' })
      // Its first run leaves the sample in the archive, whose size it reports.
      cli(['doctor'], { cwd, env: { ...env, DENSITY_LOCALE: 'en' } })
      folderWith({ 'events/torn.jsonl': '{' }, process.env.DENSITY_HOME)
      const json = cli(['doctor', '--json'], { cwd, env: { ...env, ...ZH } }).out
      expect(json).not.toMatch(HAN)
      expect(cli(['doctor', '--json', '--locale', 'en'], { cwd, env }).out).toBe(json)
      const { status, out } = cli(['doctor'], { cwd, env })
      expect([status, englishIn(out), out.split('\n').filter(line => line && !HAN.test(line))]).toEqual([1, [], []])
      expect(out.match(/^(?:正常 {4}|提示 {4}|警告 {4}|有问题 {2})\S/gm)).toHaveLength(JSON.parse(json).findings.length)
    },
  )
})
