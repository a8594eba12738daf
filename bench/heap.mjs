// Results are taken in, rewritten and pruned under a capped heap, with no worker to take the burden.
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { printTable } from './figures.mjs'
import { scratch } from './setup.mjs'
import { SHAPES } from './shapes.mjs'

const [SIZES, FACTOR] = [[1, 10], 20]
const HOST = `
  import { readFileSync } from 'node:fs'
  import { agentStep, TASK, times } from ${JSON.stringify(new URL('inputs.mjs', import.meta.url))}
  import { benchGuard } from ${JSON.stringify(new URL('setup.mjs', import.meta.url))}
  const guard = await benchGuard('files', { workers: 0, deadlineMs: 600000 })
  guard.on('decision', ({ bytes, strategy, reason }) => bytes > 500000 && console.log(strategy ?? reason))
  const history = [TASK, ...times(10, agentStep).flat()]
  history[4].content = readFileSync(process.argv[1], 'utf8')
  await guard.session().prepare(history, { format: 'chat' })
  await guard.close()`

/** What became of the text, or nothing if the heap ran out. The young generation is kept small, since the cap leaves it out. */
function under(megabytes, file) {
  const flags = [`--max-old-space-size=${Math.floor(megabytes)}`, '--max-semi-space-size=1', '--input-type=module']
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, '-e', HOST, file], { encoding: 'utf8' })
  if (status === 1) throw new Error(stderr)
  return status === 0 ? stdout.trim() : undefined
}

export async function run() {
  const file = join(scratch(), 'result')
  writeFileSync(file, SHAPES['a service log'](5000))
  let idle = 8
  while (under(idle, file) === undefined) idle++
  const rows = Object.entries(SHAPES).map(([name, make]) => [
    name,
    ...SIZES.map(size => {
      const bytes = Buffer.from(make(size * 2 ** 20))
      writeFileSync(file, bytes)
      return under(idle + (FACTOR * bytes.length) / 2 ** 20, file) ?? 'OUT OF MEMORY'
    }),
  ])
  const title = `Under a heap of the ${idle} MiB that a small result needs, and ${FACTOR} times the size`
  printTable(title, ['Shape', ...SIZES.map(size => `${size} MiB`)], rows)
}
