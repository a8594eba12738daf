import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { median, printTable, quantile, timed } from './figures.mjs'
import { agentStep, TASK, TEXTS, times } from './inputs.mjs'
import { BIN, benchGuard, scratch, textsIn } from './setup.mjs'

const LARGEST = 50_000
const row = (work, waits) => [work, median(waits), quantile(waits, 0.9)]

async function results(corpus) {
  const all = ['json', 'logs', 'diffs', 'listings', 'keep'].flatMap(folder => textsIn(join(corpus, folder)))
  const texts = all.filter(text => Buffer.byteLength(text) <= LARGEST)
  const [waits, rewritten] = [[], []]
  for (let round = 0; round < 12; round++) {
    const guard = await benchGuard('files')
    for (const text of texts) {
      let decision
      const ms = await timed(async () => ({ decision } = await guard.session('s').compress({ text })))
      if (round >= 5) waits.push(ms)
      if (round >= 5 && decision.type === 'result-rewritten') rewritten.push(ms)
    }
    await guard.close()
  }
  return [
    row(`One result of up to 50 KB, on disk (${texts.length} files)`, waits),
    row('Those of them that are rewritten', rewritten),
  ]
}

/** Each request adds one step to a history that the session has met a step at a time. */
async function requests() {
  const [early, short, long] = [[], [], []]
  for (let round = 0; round < 6; round++) {
    const guard = await benchGuard('files')
    const history = [TASK]
    for (let n = 0; n < 1020; n++) {
      history.push(...agentStep(n))
      const ms = await timed(() => guard.session('s').prepare(history, { format: 'chat' }))
      if (round > 0 && n >= 2 && n < 18) early.push(ms)
      if (round > 0 && n >= 80 && n < 120) short.push(ms)
      if (round > 0 && n >= 980) long.push(ms)
      await new Promise(setImmediate)
    }
    await guard.close()
  }
  return [row('One request at step 10', early), row('At step 100', short), row('At step 1,000', long)]
}

async function processes() {
  const cwd = scratch()
  const [bare, ours] = [[], []]
  const start = (...args) =>
    timed(() => spawnSync(process.execPath, args, { cwd, env: { DENSITY_HOME: cwd } }).status && process.exit(1))
  for (const seed of times(30, n => n)) {
    writeFileSync(join(cwd, 'small.out'), TEXTS.json(30, seed))
    bare.push(await start('-e', '0'))
    ours.push(await start(BIN, 'compress', 'small.out'))
  }
  return [row('`node -e 0`', bare), row('`compress` on a small file, whole process', ours)]
}

export async function run(corpus) {
  printTable(
    'Latency',
    ['Work', 'Median (ms)', '90th percentile'],
    [...(await results(corpus)), ...(await requests()), ...(await processes())],
  )
}
