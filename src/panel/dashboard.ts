import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, type Server } from 'node:http'
import { InputError, messageOf } from '../core/base/errors.js'
import type { Engine } from '../core/contract/engine.js'
import { packageFile } from '../files/package-root.js'
import { rejectionOf } from './local-only.js'
import { panelRoutes } from './routes.js'

const POLICY =
  "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'"

/** The panel on a page of its own, on loopback. Port 0 picks a free one. */
export async function serveDashboard(engine: Engine, port: number): Promise<Server> {
  const routes = panelRoutes({ engineFor: async () => engine, problems: engine.notices, rejection: rejectionOf })
  const page = `<!doctype html><html lang="en" data-locale="${engine.policy().locale}"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Density Guard</title><body><script src="/dashboard.js"></script></body></html>`
  const files = new Map([
    ['/', ['text/html', page]],
    ['/dashboard.js', ['text/javascript', readFileSync(packageFile('dist/panel/dashboard.js'), 'utf8')]],
  ])
  const server = createServer((request, response) => {
    const [type, content] = (!rejectionOf(request) && files.get(request.url ?? '')) || []
    if (type)
      response
        .writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'content-security-policy': POLICY })
        .end(content)
    else void routes(request, response)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new InputError(`cannot listen on port ${port}: ${messageOf(error)}`)
  })
  return server
}
