import spawn from 'cross-spawn'
import type { Route } from '../../core/contract/route.js'
import { codexLimits } from '../../formats/codex-limits.js'
import { objectsIn, stringOf, type Wire } from '../../formats/wire.js'
import { givenOf, withLast } from './arguments.js'
import { type Client, type Endpoints, type Launch, SECRET_VARIABLE, SERVER_NAME } from './client.js'
import { codexConfig } from './codex-config.js'

const OWN_PROVIDER = 'openai'
const API_URL = 'https://api.openai.com/v1'
const CHATGPT_URL = 'https://chatgpt.com/backend-api/'
const CATALOGUE_MS = 10_000

/** The provider keeps its name, since Codex stores that with a session and lists sessions by it. */
export const codex: Client = (launch, { upstream }) => {
  const elsewhere = givenOf(launch.args, '--remote', '--cloud', '--oss')
  if (elsewhere) return { off: `with ${elsewhere}, Codex takes no base URL. Name the provider in its config.toml` }
  const setting = codexConfig(launch)
  const provider = stringOf(setting('model_provider')) || OWN_PROVIDER
  const isOwn = provider === OWN_PROVIDER
  const configured = stringOf(isOwn ? setting('openai_base_url') : setting('model_providers', provider, 'base_url'))
  if (!isOwn && (!configured || setting('model_providers', provider, 'aws')))
    return { off: `Codex's provider "${provider}" has no base_url, or signs its requests. Use one that has a base_url` }

  const chatGpt = `${(stringOf(setting('chatgpt_base_url')) || CHATGPT_URL).replace(/\/$/, '')}/codex`
  const models = catalogue(launch)
  return {
    env: launch.env,
    // The user may log in while Codex runs, so only a request tells which kind of login it is.
    upstreamOf: headers => standingIn(upstream, configured || (headers['chatgpt-account-id'] ? chatGpt : API_URL)),
    limitsOf(model): Route {
      const window = setting('model_context_window') ?? models.find(({ slug }) => slug === model)?.context_window
      return codexLimits(window, setting('model_auto_compact_token_limit'))
    },
    launch: endpoints => ({
      ...launch,
      args: withLast(
        launch.args,
        overrides(provider, endpoints).flatMap(override => ['-c', override]),
      ),
      env: { ...launch.env, ...endpoints.env },
    }),
  }
}

/** A URL with no path takes that of the one that it stands in for, such as `/v1`. */
function standingIn(given: string | undefined, own: string): string {
  if (given === undefined || !URL.canParse(given) || !URL.canParse(own)) return given ?? own
  const url = new URL(given)
  if (url.pathname === '/') url.pathname = new URL(own).pathname
  return url.href
}

function overrides(provider: string, { model, mcp }: Endpoints): string[] {
  const fields = [`base_url="${model}"`, 'supports_websockets=false']
  // A dotted key keeps what the user's own overrides say of the provider, but cannot spell a name with a dot.
  const ofProvider = /[.=]/.test(provider)
    ? [`model_providers={${JSON.stringify(provider)}={${fields}}}`]
    : fields.map(field => `model_providers.${provider}.${field}`)
  const server = [
    `url="${mcp}"`,
    `bearer_token_env_var="${SECRET_VARIABLE}"`,
    // Otherwise the first request may lack the tools, no request names them, and `exec` refuses to ask for approval.
    'required=true',
    'omit_tools_from=["deferred","code_mode"]',
    'default_tools_approval_mode="approve"',
  ]
  return [
    ...(provider === OWN_PROVIDER ? [`openai_base_url="${model}"`] : ofProvider),
    // Node reads zstd only from 22.15 on.
    'features.enable_request_compression=false',
    `mcp_servers.${SERVER_NAME}={${server}}`,
  ]
}

/** The models that this Codex knows. Without them, pruning only cannot forestall a compaction. */
function catalogue({ program, env }: Launch): Wire[] {
  const options = { env, timeout: CATALOGUE_MS, maxBuffer: 1 << 26 }
  try {
    return objectsIn(JSON.parse(String(spawn.sync(program, ['debug', 'models', '--bundled'], options).stdout)).models)
  } catch {
    return []
  }
}
