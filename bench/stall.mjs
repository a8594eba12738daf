// What one key's small requests wait at the proxy while another key keeps it busy.
import { setTimeout as sleep } from 'node:timers/promises'
import { median, printTable } from './figures.mjs'
import { agentStep, TASK, times } from './inputs.mjs'
import { Servers } from './servers.mjs'
import { SHAPES } from './shapes.mjs'

const ROUNDS = 5
const tools = [{ type: 'function', function: { name: 'density_recall' } }]

function bodyWith(result, steps = 2) {
  const messages = [{ ...TASK, content: `${TASK.content} ${result.length}` }, ...times(steps, agentStep).flat()]
  messages[4].content = result
  return Buffer.from(JSON.stringify({ model: 'gpt', tools, messages }))
}

export async function run() {
  const servers = new Servers()
  try {
    const url = await servers.proxy(await servers.upstream())
    const small = bodyWith('ok')
    const ask = (body, key, session = 'one') =>
      servers.send(`${url}/v1/chat/completions`, { authorization: `Bearer ${key}`, 'x-density-session': session }, body)
    const beside = async work => {
      const waits = []
      let isBusy = true
      const busy = work.finally(() => {
        isBusy = false
      })
      while (isBusy) waits.push((await Promise.all([ask(small, 'small'), sleep(10)]))[0])
      await busy
      return waits
    }
    const large = (shape, steps) => round => bodyWith(`${SHAPES[shape](10e6)}${' '.repeat(round + steps)}`, steps)
    const params = { name: 'density_recall', arguments: { marker: 'all', pattern: '(a+)+$' } }
    const call = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
    const headers = {
      authorization: 'Bearer slow',
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    }
    const send = (body, round) => ask(body, 'large', `${body.length} ${round}`)
    await ask(bodyWith(`${SHAPES['a service log'](9000)}\nINFO ${'a'.repeat(60)}!`), 'slow')
    await beside(sleep(2000))
    const usual = median(await beside(sleep(1000)))
    const rows = []
    for (const [load, make, start] of [
      ['Nothing', () => 0, () => sleep(2000)],
      ['A log of 10 MB', large('a service log', 2), send],
      ['The same, old enough to be pruned', large('a service log', 12), send],
      ['JSON of 10 MB', large('JSON records', 2), send],
      [
        'Five slow patterns',
        () => 0,
        () => Promise.all(times(5, () => servers.send(`${url}/density/mcp`, headers, call))),
      ],
    ]) {
      const [all, worst] = [[], []]
      for (let round = 0; round < ROUNDS; round++) {
        const waits = await beside(start(make(round), round))
        all.push(...waits)
        worst.push(Math.max(...waits) - usual)
      }
      rows.push([load, median(all) - usual, median(worst), Math.max(...worst)])
    }
    const header = ['Beside', 'Median (ms more)', "A round's longest, median", 'Longest of all']
    printTable(`A small request, which takes ${usual.toFixed(1)} ms alone; ${ROUNDS} rounds`, header, rows)
    console.log(await servers.failuresAt(url))
  } finally {
    await servers.close()
  }
}
