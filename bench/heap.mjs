// The least heap in which a result is taken in, rewritten and pruned, with no worker to take the burden.
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { printTable } from './figures.mjs'
import { scratch } from './setup.mjs'
import { SHAPES } from './shapes.mjs'

const [SIZES, FACTORS] = [
  process.env.SIZES?.split(',').map(Number) ?? [1, 10],
  process.env.FACTORS?.split(',').map(Number) ?? [20, 10],
]
const HOST = `
  import { readFileSync } from 'node:fs'
  import { agentStep, TASK, times } from ${JSON.stringify(new URL('inputs.mjs', import.meta.url))}
  import { benchGuard } from ${JSON.stringify(new URL('setup.mjs', import.meta.url))}
  const guard = await benchGuard('files', { workers: 0, deadlineMs: 600000 })
  guard.once = guard.on('decision', ({ bytes, strategy, reason }) => bytes > 500000 && console.log(strategy ?? reason))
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
  const rows = Object.entries(SHAPES)
    .filter(([name]) => new RegExp(process.env.ONLY ?? '').test(name))
    .map(([name, make]) => {
      let outcome = ''
      const needs = SIZES.map(size => {
        const bytes = Buffer.from(make(size * 2 ** 20))
        writeFileSync(file, bytes)
        let least = `over ${FACTORS[0]}`
        for (const factor of FACTORS) {
          const became = under(idle + (factor * bytes.length) / 2 ** 20, file)
          if (became === undefined) break
          ;[least, outcome] = [`at most ${factor}`, became]
        }
        return least
      })
      return [name, outcome, ...needs]
    })
  printTable(
    `Heap beyond the ${idle} MiB of a small result, in times the size`,
    ['Shape', 'Outcome', ...SIZES.map(size => `${size} MiB`)],
    rows,
  )
}
