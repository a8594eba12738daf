import { existsSync } from 'node:fs'
import { InputError } from '../../core/base/errors.js'
import { fieldsOf } from '../../formats/wire.js'
import { PLUGIN_ID } from '../claude-code/install.js'
import { givenOf, withLast } from './arguments.js'
import { claudeSettings, type Layer } from './claude-settings.js'
import { type Client, type Launch, SECRET_VARIABLE, SERVER_NAME } from './client.js'

const BASE_URL = 'ANTHROPIC_BASE_URL'
const API_URL = 'https://api.anthropic.com'
const CLOUD_SWITCH = /^CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)$/
/** A permission for a path such as `/src`, which counts from the folder of its settings file. */
const RULE_BY_FOLDER = /"\w+\(\/(?!\/)/
const PLUGIN_INSTEAD = 'Use `density-guard install claude-code`'

export const claude: Client = (launch, { upstream, workspace, isTrusted }) => {
  const elsewhere = givenOf(launch.args, '--bg', '--background', '--cloud', '--desktop', '--tmux')
  if (elsewhere) return { off: `with ${elsewhere}, the session outlasts this command. ${PLUGIN_INSTEAD}` }
  const layers = claudeSettings(launch, workspace)
  // Claude Code asks before it heeds a cloned repository's settings. To heed them here would send the key first.
  const heeded = layers.filter(({ source }) => isTrusted || source === 'user' || source === 'flag')
  const deciding = layers.findLast(layer => layer.env[BASE_URL] !== undefined)
  if (deciding && !heeded.includes(deciding) && upstream === undefined)
    throw new InputError(
      `${deciding.path} names a provider, and this workspace is not trusted. Give --upstream, or run \`density-guard trust\``,
    )
  const env: NodeJS.ProcessEnv = Object.assign({}, launch.env, ...heeded.map(layer => layer.env))
  const cloud = Object.keys(env).find(name => CLOUD_SWITCH.test(name) && /^(?:1|true|yes|on)$/i.test(env[name] ?? ''))
  if (cloud) return { off: `with ${cloud}, Claude Code takes no base URL. ${PLUGIN_INSTEAD}` }
  const flag = layers.find(({ source }) => source === 'flag')
  if (flag?.path && !existsSync(flag.path)) throw new InputError(`cannot read ${flag.path}: there is no such file`)
  if (flag?.path && RULE_BY_FOLDER.test(JSON.stringify(flag.settings.permissions ?? {})))
    return {
      off: `${flag.path} has rules for paths from its own folder, which a copy would change. Write them as //PATH`,
    }

  const own = env[BASE_URL] || API_URL
  // Behind any other base URL some versions stop searching for tools, and declare them all in every request.
  const keepsSearch = own.replace(/\/$/, '') === API_URL && env.ENABLE_TOOL_SEARCH === undefined
  return {
    env,
    upstreamOf: () => upstream ?? own,
    limitsOf: () => ({}),
    launch(endpoints): Launch {
      const ours = { ...endpoints.env, [BASE_URL]: endpoints.model, ...(keepsSearch && { ENABLE_TOOL_SEARCH: 'true' }) }
      const server = { type: 'http', url: endpoints.mcp, headers: { authorization: `Bearer \${${SECRET_VARIABLE}}` } }
      // With `=`, an option that takes a list leaves the next word alone.
      const first = [
        `--mcp-config=${JSON.stringify({ mcpServers: { [SERVER_NAME]: server } })}`,
        `--allowedTools=mcp__${SERVER_NAME}`,
      ]
      const settings = `--settings=${endpoints.keep(JSON.stringify(settingsWith(ours, flag)))}`
      const args = flag ? [...first, ...withLast(launch.args, [settings])] : [...first, settings, ...launch.args]
      return { ...launch, args, env: { ...launch.env, ...ours } }
    },
  }
}

/** Only the last `--settings` counts, so ours holds the user's too. */
function settingsWith(env: Readonly<Record<string, string>>, flag: Layer | undefined): object {
  // The plugin would do the same work a second time, with a second recall tool that knows none of the proxy's markers.
  const enabledPlugins = { ...fieldsOf(flag?.settings.enabledPlugins), [PLUGIN_ID]: false }
  return { ...flag?.settings, enabledPlugins, env: { ...flag?.env, ...env } }
}
