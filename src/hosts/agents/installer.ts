import { readFileSync, rmSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import spawn from 'cross-spawn'
import { InputError, unlessMissing } from '../../core/base/errors.js'
import { packageFile } from '../../files/package-root.js'
import { replaceUsersFile } from '../../files/private-files.js'
import { findProgram } from '../../files/programs.js'
import { bridgeTrial, TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import type { Installer } from '../setup/installer.js'
import { judge } from '../setup/sample.js'
import { type Agent, COMMANDS } from './plugin.js'

/** An agent that loads each file in a folder of the user's. Its name is that of its program. */
export interface LoadingAgent extends Agent {
  /** The file that we put there. */
  loader(): string
  /** The arguments of the plugin's `start`, as code. `host` is what the agent passes. */
  readonly startArguments: string
  /** A run that calls no model and lists the agent's commands. */
  readonly probe: { readonly args: readonly string[]; readonly input: string }
}

const OURS = '// Written by `density-guard install'

/** An agent does not start if a plugin throws, so the loader outlives the package's removal. */
function loaderText({ name, startArguments }: LoadingAgent): string {
  const plugin = pathToFileURL(packageFile(`dist/lib/hosts/${name}/plugin.js`)).href
  return `${OURS} ${name}\`. \`density-guard uninstall ${name}\` removes it.
const PLUGIN = ${JSON.stringify(plugin)}

export default async host => {
  try {
    return await (await import(PLUGIN)).start(${startArguments})
  } catch (error) {
    console.error(\`density-guard is off: \${error.message}\\nRun "density-guard install ${name}" again.\`)
    return {}
  }
}
`
}

/** The loader's text, if there is one. @throws InputError if the file is another's. */
function installed(agent: LoadingAgent): string | undefined {
  const text = unlessMissing(() => readFileSync(agent.loader(), 'utf8'))
  if (text === undefined || text.startsWith(OURS)) return text
  throw new InputError(`${agent.loader()} was not written by density-guard, and is left as it is; move it away first`)
}

function check(agent: LoadingAgent): Finding[] {
  const [{ name, tested, probe }, text] = [agent, installed(agent)]
  if (text === undefined) return []
  const reinstall = `Run \`density-guard install ${name}\`.`
  if (text !== loaderText(agent))
    return [problem(name, `${agent.loader()} loads another copy of density-guard, or one that has moved`, reinstall)]
  const program = findProgram(name)
  if (!program) return [problem(name, `${name} is not on the PATH`, 'Install it, and check again.')]
  const run = (args: readonly string[], input = ''): { stdout: string; stderr: string; error?: Error } =>
    spawn.sync(program, args, { input, encoding: 'utf8', timeout: TRIAL_MS, maxBuffer: Infinity })
  const { stdout, stderr, error } = run(probe.args, probe.input)
  if (!Object.values(COMMANDS).some(description => stdout?.includes(description))) {
    const cause = error?.message ?? stderr.trim().slice(-400)
    const fix = `See that \`${name} ${probe.args.join(' ')}\` runs here, and that its settings do not switch plugins off.`
    return [problem(name, `${name} does not load the plugin${cause && `: ${cause}`}`, fix)]
  }
  const version = run(['--version']).stdout.trim()
  const trial = bridgeTrial(packageFile('dist/bin/density-guard.js'), {})
  const untested: Finding = {
    part: name,
    status: 'warning',
    text: `${name} ${version} was never tested with this copy`,
    fix: `${tested} was. After a session, see with /density that it counts requests.`,
  }
  return [
    ...judge(name, trial, 'DENSITY_MODE, DENSITY_WRITE or strategies.yml'),
    ...(version === tested ? [] : [untested]),
  ]
}

export function agentInstaller(agent: LoadingAgent): Installer {
  return {
    takes: [],
    install(): string {
      installed(agent)
      replaceUsersFile(agent.loader(), loaderText(agent))
      return `Installed in ${agent.loader()}. Restart ${agent.name} to load it; \`density-guard doctor\` checks it.`
    },
    uninstall(): string {
      if (installed(agent) === undefined) return `It is not installed in ${agent.name}.`
      rmSync(agent.loader())
      return `Removed ${agent.loader()}.`
    },
    check: () => check(agent),
  }
}
