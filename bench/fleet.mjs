// Two proxies on one PostgreSQL server, beside direct calls. Client, upstream, proxies and database share this machine.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { startPostgres } from '../scripts/postgres-server.mjs'
import { median, printTable, quantile, timed } from './figures.mjs'
import { agentStep, TASK, times } from './inputs.mjs'
import { BIN, scratch } from './setup.mjs'

const [SESSIONS, TOKENS, ROUNDS, PAUSE_MS] = [200, 100_000, 4, 5000]
const UPSTREAM = `
  const reply = JSON.stringify({ choices: [], usage: { prompt_tokens: 1, completion_tokens: 1 } })
  const server = require('http').createServer({ keepAliveTimeout: 600000 }, (request, response) => request.resume().on('end', () => response.end(reply)))
  server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))`

const home = scratch()
const agent = new Agent({ keepAlive: true })
const children = []

async function serve(args, env = {}) {
  const child = spawn(process.execPath, args, {
    cwd: home,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  children.push(child)
  return String(await once(child.stdout, 'data')).trim()
}

const history = [TASK]
let steps = 0
for (let tokens = 0; tokens < TOKENS; steps++) {
  history.push(...agentStep(steps))
  tokens += countTokens(history.at(-1).content)
}
const tools = [{ type: 'function', function: { name: 'density_recall' } }]
const bodyAfter = more =>
  Buffer.from(
    JSON.stringify({ model: 'gpt', tools, messages: [...history, ...times(more, n => agentStep(steps + n)).flat()] }),
  )
const bodies = times(2 * ROUNDS + 1, bodyAfter)

const send = (url, session, body) =>
  timed(
    () =>
      new Promise((resolve, reject) => {
        const options = { method: 'POST', agent, headers: { 'x-density-session': session } }
        const onReply = reply => reply.resume().on('end', reply.statusCode === 200 ? resolve : reject)
        request(`${url}/v1/chat/completions`, options, onReply).on('error', reject).end(body)
      }),
  )

async function alone(urls) {
  const waits = []
  for (let n = 0; n < 500; n++) {
    waits.push(await send(urls[n % urls.length], 'alone', bodies[0]))
    await sleep(10)
  }
  return { waits: waits.slice(100) }
}

/** Each request adds a step, and goes to the other proxy. With a pause, the sessions are spread evenly over it. */
async function together(urls, from, pause) {
  const waits = []
  const session = async nth => {
    await sleep((pause * nth) / SESSIONS)
    for (let round = 0; round < ROUNDS; round++) {
      waits.push(await send(urls[(nth + round) % urls.length], `s${nth}`, bodies[from + round]))
      if (round < ROUNDS - 1) await sleep(pause)
    }
  }
  const ms = await timed(() => Promise.all(times(SESSIONS, session)))
  return { waits, perSecond: (1000 * waits.length) / ms }
}

export async function run() {
  const postgres = await startPostgres()
  try {
    const direct = await serve(['-e', UPSTREAM])
    const env = { DENSITY_HOME: home, DENSITY_STORE: postgres.createDatabase() }
    const proxies = await Promise.all(times(2, () => serve([BIN, 'proxy', '--upstream', direct, '--port', '0'], env)))
    const first = []
    for (let nth = 0; nth < SESSIONS; nth++)
      for (const url of proxies) first.push(await send(url, `s${nth}`, bodies[0]))
    const rows = []
    for (const [load, drive] of [
      ['One session, history known', alone],
      [`${SESSIONS} sessions, a new step each ${PAUSE_MS / 1000} s`, urls => together(urls, 1, PAUSE_MS)],
      [`${SESSIONS} sessions, no pause`, urls => together(urls, ROUNDS + 1, 0)],
    ]) {
      const [plain, proxied] = [await drive([direct]), await drive(proxies)]
      const added = [0.5, 0.99].flatMap(share => [
        quantile(plain.waits, share),
        quantile(proxied.waits, share) - quantile(plain.waits, share),
      ])
      rows.push([load, proxied.perSecond ?? '', ...added])
    }
    const header = ['Load', 'Requests/s', 'Direct, median (ms)', 'Added', 'Direct, 99th (ms)', 'Added']
    printTable(
      `Two proxies on PostgreSQL; requests of ${history.length} messages, ${bodies[0].length >> 10} KiB`,
      header,
      rows,
    )
    const [deciding, joining] = [0, 1].map(side => median(first.filter((_, nth) => nth % 2 === side)).toFixed(0))
    console.log(
      `\nA history that no proxy has seen took ${deciding} ms at the median, and ${joining} ms at the second proxy.`,
    )
    for (const url of proxies)
      console.log(
        /^density_failures_total.*/m.exec(await (await fetch(`${url}/density/metrics`)).text())?.[0] ?? 'No failures.',
      )
  } finally {
    agent.destroy()
    await Promise.all(children.map(child => child.kill() && once(child, 'exit')))
    postgres.remove()
  }
}
