import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { findProgram } from '../../files/programs.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import { TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { judge, SAMPLE, sampleSession } from '../setup/sample.js'
import { listInForce, PLUGIN_NAME, pathEntry, pluginFolder } from './install.js'

const PART = 'gptme'
const RUN_DOCTOR = `import runpy, sys; sys.path.insert(0, sys.argv[1]); runpy.run_module("${PLUGIN_NAME}.doctor", run_name="__main__")`

export function checkGptme(): Finding[] {
  const scopes = [undefined, '.']
  const installed = scopes.filter(scope => listInForce(scope, 'paths').entries.includes(pathEntry()))
  if (installed.length === 0) return []
  const reinstall = `Run \`density-guard install gptme${installed[0] ? ' --workspace' : ''}\`.`
  const allowed = scopes.map(scope => listInForce(scope, 'enabled')).filter(({ entries }) => entries.length > 0)
  if (allowed[0] && !allowed.some(({ entries }) => entries.includes(PLUGIN_NAME)))
    return [
      problem(
        PART,
        'the list of enabled plugins leaves it out',
        `Add "${PLUGIN_NAME}" to "enabled" in ${allowed[0].file}.`,
      ),
    ]
  if (!existsSync(join(pluginFolder(), 'doctor.py'))) return [problem(PART, `${pluginFolder()} is missing`, reinstall)]
  const gptme = findProgram('gptme')
  if (!gptme)
    return [problem(PART, 'gptme is not on the PATH', 'Activate the environment that has it, and check again.')]

  const seen = runInGptme(pythonOf(gptme))
  if (typeof seen === 'string')
    return [problem(PART, `the plugin does not run in this gptme: ${seen}`, `It needs gptme 0.35. ${reinstall}`)]
  if (seen.loaded !== true) return [problem(PART, 'gptme does not load the plugin', reinstall)]
  if (seen.outage)
    return [problem(PART, stringOf(seen.outage), `See that Node 20.19 or later is installed. ${reinstall}`)]
  if (seen.bypassed) return [problem(PART, 'GPTME_TRIM_BYPASS switches it off', "Unset it, here and in gptme's [env].")]
  const trial = {
    rewrites: fieldsOf(seen.greeting).rewrites === true,
    problems: [seen.problems].flat().map(String),
    sent: stringOf(seen.sent),
    recalled: stringOf(seen.recalled),
  }
  const server: Finding = {
    part: 'gptme-server',
    status: 'note',
    text: `the web server of gptme ${stringOf(seen.version)} fires no hook before a request, so its chats are not compressed`,
    fix: 'Use the command line, the TUI or ACP, or put `density-guard proxy` before the provider and use the "tool" format.',
  }
  return [
    ...judge(PART, trial, 'DENSITY_MODE, DENSITY_WRITE or strategies.yml'),
    ...(seen.serverFiresHook ? [] : [server]),
  ]
}

/** pip, pipx and uv all put the environment's Python beside the real script, or name it in its first line. */
function pythonOf(script: string): string {
  const real = realpathSync(script)
  const named = /^#!(\/\S*python[\d.]*)\s/.exec(readFileSync(real, 'latin1'))?.[1]
  return named ?? ['python', 'python.exe'].map(name => join(dirname(real), name)).find(existsSync) ?? 'python3'
}

/** What the plugin's own check saw, or why it did not run. */
function runInGptme(python: string): Wire | string {
  const input = JSON.stringify({ session: sampleSession(), sample: SAMPLE })
  // -I keeps the workspace's own modules out of Python's path.
  const { stdout, stderr, status, error } = spawnSync(python, ['-I', '-c', RUN_DOCTOR, dirname(pluginFolder())], {
    input,
    encoding: 'utf8',
    timeout: TRIAL_MS,
  })
  if (status !== 0) return error?.message ?? stderr.trim().split('\n').at(-1) ?? ''
  return fieldsOf(JSON.parse(/^\{"version".*$/m.exec(stdout)?.[0] ?? '{}'))
}
