import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { isTrusted } from '../../config/trust.js'
import { InputError } from '../../core/base/errors.js'
import { digestOf } from '../../core/base/text.js'
import type { Engine } from '../../core/contract/engine.js'
import { homeFolder } from '../../files/paths.js'
import { findProgram } from '../../files/programs.js'
import { type Ending, runToEnd } from './child.js'
import { claude } from './claude.js'
import { type Client, type Launch, SECRET_VARIABLE, type Unwired, type Wiring } from './client.js'
import { codex } from './codex.js'
import { Front, MCP_PATH } from './front.js'
import { adoptProxy, whyUnreachable } from './network.js'

const CLIENTS = new Map<string, Client>([
  ['codex', codex],
  ['claude', claude],
])

export interface RunOptions {
  readonly upstream: string | undefined
  readonly contextWindow: number | undefined
  tell(message: string): void
}

export interface Ran extends Partial<Unwired> {
  readonly ending: Ending
  /** The sessions that went through the proxy. */
  readonly sessions: readonly string[]
}

/** Runs a client through a proxy of its own, or if that cannot be done, as it is. */
export async function runClient(engine: Engine, command: readonly string[], options: RunOptions): Promise<Ran> {
  const [given = '', ...args] = command
  const name = basename(given).replace(/\.(?:exe|cmd|js)$/i, '')
  const [client, program] = [CLIENTS.get(name), findProgram(given)]
  if (!client) throw new InputError(`run knows codex and claude, and not "${given}". Any other agent can use \`proxy\``)
  if (!program) throw new InputError(`${given} is not on the PATH, or cannot be run`)

  const launch: Launch = { program, args, env: { ...process.env } }
  const [workspace, home] = [process.cwd(), homeFolder(process.env)]
  const unwired = async ({ off }: Unwired): Promise<Ran> => {
    // The client would send to a provider that the user has just ruled out.
    if (options.upstream !== undefined) throw new InputError(`--upstream cannot be used: ${off}`)
    return { ending: await runToEnd(launch), sessions: [], off }
  }
  const wiring = client(launch, { upstream: options.upstream, workspace, isTrusted: isTrusted(workspace, home) })
  if ('off' in wiring) return unwired(wiring)
  const env = adoptProxy(wiring.env)
  const unreachable = whyUnreachable(wiring.upstreamOf({}))
  if (unreachable) return unwired(unreachable)

  const owner = `proxy-${digestOf(JSON.stringify(['density-guard run', name, home, workspace])).slice(0, 24)}`
  const front = new Front(engine, { ...options, owner, wiring })
  return { ending: await runBehind(front, wiring, env), sessions: [...front.sessions] }
}

async function runBehind(front: Front, wiring: Wiring, env: Readonly<Record<string, string>>): Promise<Ending> {
  let folder: string | undefined
  const keep = (text: string): string => {
    folder = mkdtempSync(join(tmpdir(), 'density-run-'))
    writeFileSync(join(folder, 'settings.json'), text, { mode: 0o600 })
    return join(folder, 'settings.json')
  }
  const url = await front.listen()
  try {
    return await runToEnd(
      wiring.launch({
        model: url + front.prefix,
        mcp: url + MCP_PATH,
        env: { ...env, [SECRET_VARIABLE]: front.secret },
        keep,
      }),
    )
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true })
    await front.close()
  }
}
