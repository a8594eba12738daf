import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Locale } from '../../core/base/locale.js'
import { findProgram } from '../../files/programs.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import { TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { inTurn, notOnPath, pleaseRun } from '../setup/phrases.js'
import { judge, SAMPLE, sampleSession, trialEnvironment } from '../setup/sample.js'
import { listInForce, PLUGIN_NAME, pathEntry, pluginFolder } from './install.js'

const PART = 'gptme'
const RUN_DOCTOR = `import runpy, sys; sys.path.insert(0, sys.argv[1]); runpy.run_module("${PLUGIN_NAME}.doctor", run_name="__main__")`

export function checkGptme(locale: Locale): Finding[] {
  const scopes = [undefined, '.']
  const installed = scopes.filter(scope => listInForce(scope, 'paths').entries.includes(pathEntry()))
  if (installed.length === 0) return []
  const reinstall = pleaseRun(`density-guard install gptme${installed[0] ? ' --workspace' : ''}`)
  const allowed = scopes.map(scope => listInForce(scope, 'enabled')).filter(({ entries }) => entries.length > 0)
  if (allowed[0] && !allowed.some(({ entries }) => entries.includes(PLUGIN_NAME)))
    return [
      problem(
        PART,
        { en: 'the list of enabled plugins leaves it out', zh: '启用的插件列表里没有它' },
        {
          en: `Add "${PLUGIN_NAME}" to "enabled" in ${allowed[0].file}.`,
          zh: `请把 "${PLUGIN_NAME}" 加入 ${allowed[0].file} 的 "enabled"。`,
        },
      ),
    ]
  if (!existsSync(join(pluginFolder(), 'doctor.py')))
    return [problem(PART, { en: `${pluginFolder()} is missing`, zh: `缺少 ${pluginFolder()}` }, reinstall)]
  const gptme = findProgram('gptme')
  if (!gptme)
    return [
      problem(PART, notOnPath('gptme'), {
        en: 'Activate the environment that has it, and check again.',
        zh: '请激活装有它的环境，再检查一次。',
      }),
    ]

  const seen = runInGptme(pythonOf(gptme), locale)
  if (typeof seen === 'string')
    return [
      problem(
        PART,
        { en: `the plugin does not run in this gptme: ${seen}`, zh: `插件在这个 gptme 中无法运行：${seen}` },
        inTurn({ en: 'It needs gptme 0.35.', zh: '它需要 gptme 0.35。' }, reinstall),
      ),
    ]
  if (seen.loaded !== true)
    return [problem(PART, { en: 'gptme does not load the plugin', zh: 'gptme 没有加载插件' }, reinstall)]
  if (seen.outage)
    return [
      problem(
        PART,
        { en: stringOf(seen.outage), zh: `插件连不上 density-guard：${stringOf(seen.outage)}` },
        inTurn({ en: 'See that Node 20.19 or later is installed.', zh: '它需要 Node 20.19 或更高版本。' }, reinstall),
      ),
    ]
  if (seen.bypassed)
    return [
      problem(
        PART,
        { en: 'GPTME_TRIM_BYPASS switches it off', zh: 'GPTME_TRIM_BYPASS 关闭了插件' },
        { en: "Unset it, here and in gptme's [env].", zh: '请在当前环境和 gptme 的 [env] 中都去掉它。' },
      ),
    ]
  const trial = {
    rewrites: fieldsOf(seen.greeting).rewrites === true,
    problems: [seen.problems].flat().map(String),
    sent: stringOf(seen.sent),
    recalled: stringOf(seen.recalled),
  }
  const server: Finding = {
    part: 'gptme-server',
    status: 'note',
    text: {
      en: `the web server of gptme ${stringOf(seen.version)} fires no hook before a request, so its chats are not compressed`,
      zh: `gptme ${stringOf(seen.version)} 的网页服务器在请求之前不触发钩子，因此其中的对话不会被缩短`,
    },
    fix: {
      en: 'Use the command line, the TUI or ACP, or put `density-guard proxy` before the provider and use the "tool" format.',
      zh: '请改用命令行、TUI 或 ACP；或者在模型服务前面加上 `density-guard proxy`，并使用 "tool" 格式。',
    },
  }
  return [...judge(PART, trial), ...(seen.serverFiresHook ? [] : [server])]
}

/** pip, pipx and uv all put the environment's Python beside the real script, or name it in its first line. */
function pythonOf(script: string): string {
  const real = realpathSync(script)
  const named = /^#!(\/\S*python[\d.]*)\s/.exec(readFileSync(real, 'latin1'))?.[1]
  return named ?? ['python', 'python.exe'].map(name => join(dirname(real), name)).find(existsSync) ?? 'python3'
}

/** What the plugin's own check saw, or why it did not run. */
function runInGptme(python: string, locale: Locale): Wire | string {
  const input = JSON.stringify({ session: sampleSession(), sample: SAMPLE })
  // -I keeps the workspace's own modules out of Python's path.
  const { stdout, stderr, status, error } = spawnSync(python, ['-I', '-c', RUN_DOCTOR, dirname(pluginFolder())], {
    input,
    env: trialEnvironment(locale),
    encoding: 'utf8',
    timeout: TRIAL_MS,
  })
  if (status !== 0) return error?.message ?? stderr.trim().split('\n').at(-1) ?? ''
  return fieldsOf(JSON.parse(/^\{"version".*$/m.exec(stdout)?.[0] ?? '{}'))
}
