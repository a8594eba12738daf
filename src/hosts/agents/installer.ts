import { readFileSync, rmSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import spawn from 'cross-spawn'
import { inputError, unlessMissing } from '../../core/base/errors.js'
import type { Locale, Words } from '../../core/base/locale.js'
import { packageFile } from '../../files/package-root.js'
import { replaceUsersFile } from '../../files/private-files.js'
import { findProgram } from '../../files/programs.js'
import { bridgeTrial, TRIAL_MS } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import type { Installer } from '../setup/installer.js'
import { installedIn, inTurn, lastLines, notOnPath, pleaseRun } from '../setup/phrases.js'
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
  throw inputError({
    en: `${agent.loader()} was not written by density-guard, and is left as it is; move it away first`,
    zh: `${agent.loader()} 不是 density-guard 写的，未作改动；请先把它移走`,
  })
}

function check(agent: LoadingAgent, locale: Locale): Finding[] {
  const [{ name, tested, probe }, text] = [agent, installed(agent)]
  if (text === undefined) return []
  const reinstall = pleaseRun(`density-guard install ${name}`)
  if (text !== loaderText(agent))
    return [
      problem(
        name,
        {
          en: `${agent.loader()} loads another copy of density-guard, or one that has moved`,
          zh: `${agent.loader()} 加载的是另一份 density-guard，或者那一份已被移走`,
        },
        reinstall,
      ),
    ]
  const program = findProgram(name)
  if (!program)
    return [problem(name, notOnPath(name), { en: 'Install it, and check again.', zh: '请先安装它，再检查一次。' })]
  const run = (args: readonly string[], input = ''): { stdout: string; stderr: string; error?: Error } =>
    spawn.sync(program, args, { input, encoding: 'utf8', timeout: TRIAL_MS, maxBuffer: Infinity })
  const { stdout, stderr, error } = run(probe.args, probe.input)
  if (!Object.values(COMMANDS).some(({ en, zh }) => stdout?.includes(en) || stdout?.includes(zh))) {
    const cause = error?.message ?? lastLines(stderr)
    const fix = {
      en: `See that \`${name} ${probe.args.join(' ')}\` runs here, and that its settings do not switch plugins off.`,
      zh: `请确认 \`${name} ${probe.args.join(' ')}\` 能在这里运行，并且它的设置没有关闭插件。`,
    }
    return [
      problem(
        name,
        {
          en: `${name} does not load the plugin${cause && `: ${cause}`}`,
          zh: `${name} 没有加载插件${cause && `：${cause}`}`,
        },
        fix,
      ),
    ]
  }
  const version = run(['--version']).stdout.trim()
  const trial = bridgeTrial(packageFile('dist/bin/density-guard.js'), locale)
  const untested: Finding = {
    part: name,
    status: 'warning',
    text: { en: `${name} ${version} was never tested with this copy`, zh: `本程序未在 ${name} ${version} 上测试过` },
    fix: {
      en: `${tested} was. After a session, see with /density that it counts requests.`,
      zh: `测试过的版本是 ${tested}。请在用过一个会话之后，用 /density 确认它在统计请求。`,
    },
  }
  return [...judge(name, trial), ...(version === tested ? [] : [untested])]
}

export function agentInstaller(agent: LoadingAgent): Installer {
  return {
    takes: [],
    install(): Words {
      installed(agent)
      replaceUsersFile(agent.loader(), loaderText(agent))
      const done = installedIn(agent.loader(), agent.name)
      if (findProgram(agent.name)) return done
      const { en, zh } = notOnPath(agent.name)
      return inTurn(done, { en: `But ${en}: install it first.`, zh: `不过 ${zh}，请先安装它。` })
    },
    uninstall(): Words {
      if (installed(agent) === undefined)
        return { en: `It is not installed in ${agent.name}.`, zh: `${agent.name} 中没有安装本插件。` }
      rmSync(agent.loader())
      return { en: `Removed ${agent.loader()}.`, zh: `已删除 ${agent.loader()}。` }
    },
    check: locale => check(agent, locale),
  }
}
