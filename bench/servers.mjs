import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { timed } from './figures.mjs'
import { BIN, scratch } from './setup.mjs'

const UPSTREAM = `
  const reply = JSON.stringify({ choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } })
  const server = require('http').createServer({ keepAliveTimeout: 600000 }, (request, response) => request.resume().on('end', () => response.end(reply)))
  server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))`

/** A scripted upstream and proxies in front of it, each in a process of its own, and a client for them. */
export class Servers {
  #home = scratch()
  #agent = new Agent({ keepAlive: true })
  #children = []

  upstream() {
    return this.#serve(['-e', UPSTREAM])
  }

  proxy(upstream, env = {}) {
    return this.#serve([BIN, 'proxy', '--upstream', upstream, '--port', '0'], { DENSITY_HOME: this.#home, ...env })
  }

  /** Milliseconds. */
  send(url, headers, body) {
    return timed(
      () =>
        new Promise((resolve, reject) => {
          const onReply = reply => reply.resume().on('end', reply.statusCode === 200 ? resolve : reject)
          request(url, { method: 'POST', agent: this.#agent, headers }, onReply).on('error', reject).end(body)
        }),
    )
  }

  async failuresAt(url) {
    return (
      /^density_failures_total.*/m.exec(await (await fetch(`${url}/density/metrics`)).text())?.[0] ?? 'No failures.'
    )
  }

  async close() {
    this.#agent.destroy()
    await Promise.all(this.#children.map(child => child.kill() && once(child, 'exit')))
  }

  async #serve(args, env = {}) {
    const options = { cwd: this.#home, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'] }
    const child = spawn(process.execPath, args, options)
    this.#children.push(child)
    return String(await once(child.stdout, 'data')).trim()
  }
}
