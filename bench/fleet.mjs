// Two proxies on one PostgreSQL server, beside direct calls. Client, upstream, proxies and database share this machine.
import { setTimeout as sleep } from 'node:timers/promises'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { startPostgres } from '../scripts/postgres-server.mjs'
import { median, printTable, quantile, timed } from './figures.mjs'
import { agentStep, TASK, times } from './inputs.mjs'
import { Servers } from './servers.mjs'

const [SESSIONS, TOKENS, ROUNDS, PAUSE_MS] = [200, 100_000, 4, 5000]
const servers = new Servers()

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

const send = (url, session, body) => servers.send(`${url}/v1/chat/completions`, { 'x-density-session': session }, body)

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
    const direct = await servers.upstream()
    const env = { DENSITY_STORE: postgres.createDatabase() }
    const proxies = await Promise.all(times(2, () => servers.proxy(direct, env)))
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
    for (const url of proxies) console.log(await servers.failuresAt(url))
  } finally {
    await servers.close()
    postgres.remove()
  }
}
