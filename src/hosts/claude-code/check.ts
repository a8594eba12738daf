import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import spawn from 'cross-spawn'
import { messageOf } from '../../core/base/errors.js'
import { markerName, RECALL_TOOL, readMarkerId } from '../../core/base/marker.js'
import { findProgram } from '../../files/programs.js'
import { decodeText } from '../../files/saved-text.js'
import { fieldsOf, objectsIn, type Wire } from '../../formats/wire.js'
import { TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { judge, SAMPLE, sampleSession, type Trial } from '../setup/sample.js'
import { configFolder, installedMod, PLUGIN_ID, PLUGIN_NAME } from './install.js'
import type { Asked, Context, Operation, Reply } from './protocol.js'
import { TESTED_VERSION, versionWarning } from './versions.js'

const PART = 'claude-code'
const SERVER = `mcp__${PLUGIN_NAME}`
const RECALL_RULES: readonly unknown[] = ['mcp__*', SERVER, `${SERVER}__*`, `${SERVER}__${RECALL_TOOL}`]
const REINSTALL = 'Run `density-guard install claude-code`.'

const note = (text: string, fix: string): Finding => ({ part: PART, status: 'note', text, fix })

export function checkClaudeCode(): Finding[] {
  const mod = installedMod()
  if (!mod) return []
  const gone = mod.hook.slice(0, 2).find(file => !existsSync(file))
  if (gone) return [problem(PART, `the plugin starts ${gone}, which is gone`, REINSTALL)]
  if (!mod.isCurrent) return [problem(PART, 'the plugin is of another version', REINSTALL)]
  const found = [...checkSettings(), ...checkProgram()]
  if (found.some(({ status }) => status === 'problem')) return found
  return [...found, ...judge(PART, hookTrial(mod.hook), 'DENSITY_MODE, DENSITY_WRITE or strategies.yml')]
}

function output([program = '', ...args]: readonly string[], input = ''): string {
  const { stdout, stderr, status, error } = spawn.sync(program, args, { input, encoding: 'utf8', timeout: TRIAL_MS })
  if (status === 0) return stdout
  throw new Error(`${[program, ...args].join(' ')} failed: ${error?.message ?? stderr.trim().slice(0, 300)}`)
}

/** Neither command starts a session, so no hook of the user's or the workspace's runs. */
function checkProgram(): Finding[] {
  const claude = findProgram('claude')
  if (!claude) return [note('claude is not on the PATH, so it was not asked', 'Type /density in Claude Code.')]
  const warning = versionWarning(output([claude, '--version']).split(/\s/)[0] ?? '')
  const untested = warning ? [note(warning, 'Type /density in it. If that is unknown, update Claude Code.')] : []
  const listed = objectsIn(JSON.parse(output([claude, 'plugin', 'list', '--json']))).find(({ id }) => id === PLUGIN_ID)
  if (listed?.enabled === true) return untested
  return [
    ...untested,
    listed
      ? problem(PART, 'the plugin is disabled', `Run \`claude plugin enable ${PLUGIN_ID}\`.`)
      : problem(PART, 'Claude Code does not list the plugin', `Update Claude Code. ${REINSTALL}`),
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
      settings = fieldsOf(JSON.parse(decodeText(readFileSync(file)).trim() || '{}'))
    } catch (error) {
      findings.push(note(`${file} was not checked: ${messageOf(error)}`, 'Save it as plain JSON.'))
      continue
    }
    if ('disableAllHooks' in settings) hooksOffIn = settings.disableAllHooks === true ? file : undefined
    const { deny, ask } = fieldsOf(settings.permissions)
    const rule = [deny, ask].flat().find(entry => RECALL_RULES.includes(entry))
    if (rule)
      findings.push(
        note(`a rule holds ${RECALL_TOOL} back, so only lossless rewrites happen`, `Take "${rule}" out of ${file}.`),
      )
  }
  if (hooksOffIn) findings.push(problem(PART, '"disableAllHooks" switches it off', `Take that out of ${hooksOffIn}.`))
  return findings
}

/** Takes the sample through the installed hook, and recalls it in a second process. */
function hookTrial(hook: readonly string[]): Trial {
  const context: Context = {
    v: 1,
    version: TESTED_VERSION,
    workspace: '.',
    session: sampleSession(),
    canRecall: true,
    failures: [],
  }
  const ask = <Op extends Operation>(op: Op, asked: Asked<Op>): Reply<Op> => {
    const line = /\{"v":.*/s.exec(output(hook, JSON.stringify({ op, ...context, ...asked })))?.[0]
    const { ok, error } = JSON.parse(line ?? '{}')
    if (!ok) throw new Error(`the hook gives no answer: ${error?.message ?? 'it printed none'}`)
    return ok
  }
  const { tools } = ask('start', {})
  const { text: sent, problems } = ask('result', { result: { tool_use_id: '1', text: SAMPLE, isError: false } })
  const args = { marker: markerName(readMarkerId(sent) ?? '') }
  const { text: recalled } = ask('call', { tool: RECALL_TOOL, args })
  // A new session gets the recall tool just when its policy writes.
  return { rewrites: tools.some(({ name }) => name === RECALL_TOOL), problems, sent, recalled }
}
