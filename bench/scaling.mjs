import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { BUILT_IN_STRATEGIES } from '../dist/lib/strategies/built-in.js'
import { median, printTable, timed } from './figures.mjs'
import { agentStep, TASK, TEXTS, times } from './inputs.mjs'
import { BIN, benchGuard, scratch } from './setup.mjs'

const ENTRY_INPUT = {
  'json-csv': n => TEXTS.json(n >> 2),
  'json-shape': n => TEXTS.json(n >> 2),
  diff: TEXTS.diff,
  listing: TEXTS.listing,
  'log-stats': TEXTS.log,
  'table-sample': TEXTS.table,
  'code-outline': TEXTS.code,
  'head-tail': TEXTS.prose,
  repeat: TEXTS.prose,
}
const MODEL = { complete: async () => ({ text: 'The tools ran.', finished: true }) }
const history = steps => [TASK, ...times(steps, agentStep).flat()]

/** `prepare(size)` returns the work, which must say that it did something. */
async function row(name, size, prepare, rounds = 7) {
  const waits = [[], []]
  for (let round = 0; round <= rounds; round++) {
    for (const [nth, factor] of [1, 10].entries()) {
      const work = await prepare(size * factor)
      globalThis.gc()
      const ms = await timed(async () => (await work()) || Promise.reject(new Error(`${name} did nothing`)))
      if (round > 0) waits[nth].push(ms)
    }
  }
  const [once, tenfold] = waits.map(median)
  return [name, once, tenfold, tenfold / once]
}

function guardWith(...names) {
  const strategies = Object.fromEntries(
    BUILT_IN_STRATEGIES.map(({ name }) => [name, { enabled: names.includes(name) }]),
  )
  return benchGuard('memory', { policy: 'aggressive', deadlineMs: 600_000, workers: 0, strategies }, { model: MODEL })
}

export async function run() {
  const rows = []
  for (const [name, make] of Object.entries(ENTRY_INPUT)) {
    const prepare = async size => {
      const [session, text] = [(await guardWith(name)).session(), make(size)]
      if (name === 'repeat') await session.compress({ text })
      return async () => (await session.compress({ text })).decision.strategy === name
    }
    rows.push(await row(`\`${name}\``, 2000, prepare))
  }
  for (const name of ['line-numbers', 'repeat-lines']) {
    const prepare = async size => {
      const view = edition =>
        times(size, line => `${line + 1}: const value${line} = lookUp(table, ${line % 20 ? line : edition})`).join('\n')
      const messages = [0, 1].flatMap(id => [
        {
          role: 'assistant',
          tool_calls: [{ id: `c${id}`, type: 'function', function: { name: 'read', arguments: '{"path":"a.js"}' } }],
        },
        { role: 'tool', tool_call_id: `c${id}`, content: view(id) },
      ])
      const session = (await guardWith(name)).session()
      return async () =>
        (await session.prepare(messages, { format: 'chat' })).messages.at(-1).content.includes('#density-')
    }
    rows.push(await row(`\`${name}\``, 700, prepare))
  }
  for (const names of [['pruner'], ['pruner', 'summarizer'], ['turn-cards']]) {
    const prepare = async size => {
      const [session, messages] = [(await guardWith(...names)).session(), history(size)]
      return async () =>
        JSON.stringify((await session.prepare(messages, { format: 'chat' })).messages).includes('#density-')
    }
    rows.push(await row(`\`${names.at(-1)}\``, 200, prepare, 3))
  }
  const guard = async size => {
    const [session, hidden] = [(await benchGuard('memory')).session(), history(size)]
    return async () =>
      (await session.compacted({ format: 'chat', hidden, summary: TEXTS.prose(size / 20) })).lost.length
  }
  rows.push(await row('The guard, with its four extractors', 400, guard, 3))
  const replay = size => {
    const cwd = scratch()
    writeFileSync(join(cwd, 'session.json'), JSON.stringify(history(size)))
    return () =>
      spawnSync(process.execPath, [BIN, 'replay', 'session.json'], { cwd, env: { DENSITY_HOME: cwd } }).status === 0
  }
  rows.push(await row('`replay` of one session of 300 steps, whole process', 300, replay, 1))
  printTable('Ten times the input', ['Work', 'Once (ms)', 'Tenfold', 'Ratio'], rows)
}
