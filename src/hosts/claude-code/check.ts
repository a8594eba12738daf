import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import spawn from 'cross-spawn'
import { messageOf, wordedError } from '../../core/base/errors.js'
import type { Locale, Words } from '../../core/base/locale.js'
import { markerName, RECALL_TOOL, readMarkerId } from '../../core/base/marker.js'
import { findProgram } from '../../files/programs.js'
import { decodeText } from '../../files/saved-text.js'
import { fieldsOf, objectsIn, type Wire } from '../../formats/wire.js'
import { TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { DISABLED, inTurn, pleaseRun } from '../setup/phrases.js'
import { judge, SAMPLE, sampleSession, type Trial, trialEnvironment } from '../setup/sample.js'
import { configFolder, installedMod, PLUGIN_ID, PLUGIN_NAME } from './install.js'
import type { Asked, Context, Operation, Reply } from './protocol.js'
import { TESTED_VERSION, versionWarning } from './versions.js'

const PART = 'claude-code'
const SERVER = `mcp__${PLUGIN_NAME}`
const RECALL_RULES: readonly unknown[] = ['mcp__*', SERVER, `${SERVER}__*`, `${SERVER}__${RECALL_TOOL}`]
const REINSTALL = pleaseRun('density-guard install claude-code')

const note = (text: Words, fix: Words): Finding => ({ part: PART, status: 'note', text, fix })

export function checkClaudeCode(locale: Locale): Finding[] {
  const mod = installedMod()
  if (!mod) return []
  const gone = mod.hook.slice(0, 2).find(file => !existsSync(file))
  if (gone)
    return [
      problem(PART, { en: `the plugin starts ${gone}, which is gone`, zh: `插件要启动的 ${gone} 已不存在` }, REINSTALL),
    ]
  if (!mod.isCurrent)
    return [problem(PART, { en: 'the plugin is of another version', zh: '已安装的插件是另一个版本' }, REINSTALL)]
  const found = [...checkSettings(), ...checkProgram()]
  if (found.some(({ status }) => status === 'problem')) return found
  return [...found, ...judge(PART, hookTrial(mod.hook, locale))]
}

function output([program = '', ...args]: readonly string[], input = '', env = process.env): string {
  const { stdout, stderr, status, error } = spawn.sync(program, args, {
    input,
    env,
    encoding: 'utf8',
    timeout: TRIAL_MS,
  })
  if (status === 0) return stdout
  const [command, cause] = [
    [program, ...args].join(' '),
    error?.message ?? stderr.trim().split('\n').slice(0, 8).join('\n'),
  ]
  throw wordedError({ en: `${command} failed: ${cause}`, zh: `${command} 运行失败：${cause}` })
}

/** Neither command starts a session, so no hook of the user's or the workspace's runs. */
function checkProgram(): Finding[] {
  const claude = findProgram('claude')
  if (!claude)
    return [
      note(
        { en: 'claude is not on the PATH, so it was not asked', zh: 'PATH 上没有 claude，所以没有向它确认' },
        { en: 'Type /density in Claude Code.', zh: '请在 Claude Code 中输入 /density 确认。' },
      ),
    ]
  const warning = versionWarning(output([claude, '--version']).split(/\s/)[0] ?? '')
  const untested = warning
    ? [
        note(warning, {
          en: 'Type /density in it. If that is unknown, update Claude Code.',
          zh: '请在其中输入 /density；如果它不认得这个命令，请更新 Claude Code。',
        }),
      ]
    : []
  const listed = objectsIn(JSON.parse(output([claude, 'plugin', 'list', '--json']))).find(({ id }) => id === PLUGIN_ID)
  if (listed?.enabled === true) return untested
  return [
    ...untested,
    listed
      ? problem(PART, DISABLED, pleaseRun(`claude plugin enable ${PLUGIN_ID}`))
      : problem(
          PART,
          { en: 'Claude Code does not list the plugin', zh: 'Claude Code 的插件列表里没有本插件' },
          inTurn({ en: 'Update Claude Code.', zh: '需要更新 Claude Code。' }, REINSTALL),
        ),
  ]
}

function checkSettings(): Finding[] {
  const files = [
    join(configFolder(), 'settings.json'),
    resolve('.claude/settings.json'),
    resolve('.claude/settings.local.json'),
  ]
  const findings: Finding[] = []
  let hooksOffIn: string | undefined
  for (const file of new Set(files.filter(path => existsSync(path)))) {
    let settings: Wire
    try {
      settings = fieldsOf(JSON.parse(decodeText(readFileSync(file), 'it').trim() || '{}'))
    } catch (error) {
      findings.push(
        note(
          { en: `${file} was not checked: ${messageOf(error)}`, zh: `没能检查 ${file}：${messageOf(error)}` },
          { en: 'Save it as plain JSON.', zh: '请把它存为标准的 JSON。' },
        ),
      )
      continue
    }
    if ('disableAllHooks' in settings) hooksOffIn = settings.disableAllHooks === true ? file : undefined
    const { deny, ask } = fieldsOf(settings.permissions)
    const rule = [deny, ask].flat().find(entry => RECALL_RULES.includes(entry))
    if (rule)
      findings.push(
        note(
          {
            en: `a rule holds ${RECALL_TOOL} back, so only lossless rewrites happen`,
            zh: `有一条规则限制了 ${RECALL_TOOL}，因此只做无损改写`,
          },
          { en: `Take "${rule}" out of ${file}.`, zh: `请从 ${file} 中去掉 "${rule}"。` },
        ),
      )
  }
  if (hooksOffIn)
    findings.push(
      problem(
        PART,
        { en: '"disableAllHooks" switches it off', zh: '"disableAllHooks" 关闭了插件' },
        { en: `Take that out of ${hooksOffIn}.`, zh: `请从 ${hooksOffIn} 中去掉这一项。` },
      ),
    )
  return findings
}

/** Takes the sample through the installed hook, and recalls it in a second process. */
function hookTrial(hook: readonly string[], locale: Locale): Trial {
  const context: Context = {
    v: 1,
    version: TESTED_VERSION,
    workspace: '.',
    session: sampleSession(),
    canRecall: true,
    failures: [],
  }
  const ask = <Op extends Operation>(op: Op, asked: Asked<Op>): Reply<Op> => {
    const request = JSON.stringify({ op, ...context, ...asked })
    const line = /\{"v":.*/s.exec(output(hook, request, trialEnvironment(locale)))?.[0]
    const { ok, error } = JSON.parse(line ?? '{}')
    if (!ok)
      throw wordedError({
        en: `the hook gives no answer: ${error?.message ?? 'it printed none'}`,
        zh: `钩子没有应答：${error?.message ?? '它没有任何输出'}`,
      })
    return ok
  }
  const { tools } = ask('start', {})
  const { text: sent, problems } = ask('result', { result: { tool_use_id: '1', text: SAMPLE, isError: false } })
  const args = { marker: markerName(readMarkerId(sent) ?? '') }
  const { text: recalled } = ask('call', { tool: RECALL_TOOL, args })
  // A new session gets the recall tool just when its policy writes.
  return { rewrites: tools.some(({ name }) => name === RECALL_TOOL), problems, sent, recalled }
}
