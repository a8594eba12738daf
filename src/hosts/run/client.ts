import type { IncomingHttpHeaders } from 'node:http'
import type { Route } from '../../core/contract/route.js'

/** The name of our MCP server. It is not the one that the manual gives for a lasting set-up, which may stand beside it. */
export const SERVER_NAME = 'density_run'
/** Holds the secret for that server, since all users of a machine can read a command line. */
export const SECRET_VARIABLE = 'DENSITY_RUN_TOKEN'

export interface Launch {
  readonly program: string
  readonly args: readonly string[]
  readonly env: NodeJS.ProcessEnv
}

export interface Occasion {
  /** The base URL that stands in for the client's own. */
  readonly upstream: string | undefined
  readonly workspace: string
  readonly isTrusted: boolean
}

export interface Endpoints {
  readonly model: string
  readonly mcp: string
  /** What the client's environment needs besides. */
  readonly env: Readonly<Record<string, string>>
  /** Writes a private file that lasts for this run, and returns its path. */
  keep(text: string): string
}

/** How one client is taken through the proxy. */
export interface Wiring {
  /** The environment that the client goes by, with what its settings add. */
  readonly env: NodeJS.ProcessEnv
  /** The base URL that a request would have gone to. */
  upstreamOf(headers: IncomingHttpHeaders): string
  limitsOf(model: string): Route
  launch(endpoints: Endpoints): Launch
}

/** The client cannot go through the proxy. `off` names the cause and the cure. */
export interface Unwired {
  readonly off: string
}

export type Client = (launch: Launch, occasion: Occasion) => Wiring | Unwired
