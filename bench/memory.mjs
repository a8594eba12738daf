import { printTable } from './figures.mjs'
import { agentStep, TASK, times } from './inputs.mjs'
import { benchGuard } from './setup.mjs'

const [SESSIONS, EVERY] = [10_000, 2000]

export async function run() {
  const guard = await benchGuard('files')
  const rows = []
  for (let nth = 1; nth <= SESSIONS; nth++) {
    const history = [TASK, ...times(4, n => agentStep(nth * 4 + n)).flat()]
    for (const length of [3, history.length])
      await guard.session(`s${nth}`).prepare(history.slice(0, length), { format: 'chat' })
    await new Promise(setImmediate)
    if (nth % EVERY > 0) continue
    globalThis.gc()
    const { heapUsed, rss } = process.memoryUsage()
    rows.push([String(nth), heapUsed / 2 ** 20, rss / 2 ** 20])
  }
  await guard.close()
  printTable('Sessions through one process, on disk', ['Sessions', 'Heap (MiB)', 'Resident'], rows)
}
