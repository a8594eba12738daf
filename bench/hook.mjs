import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { median, printTable, quantile, timed } from './figures.mjs'
import { TEXTS } from './inputs.mjs'
import { BIN, scratch } from './setup.mjs'

const ROUNDS = 30
const EARLIER_CALLS = 200

/** The process that Claude Code's plugin keeps for a session. */
function startHook(cwd) {
  const child = spawn(process.execPath, [BIN, 'claude-code-hook'], { cwd, env: { DENSITY_HOME: cwd } })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  return {
    async ask(request) {
      child.stdin.write(
        `${JSON.stringify({ v: 1, version: '', workspace: cwd, canRecall: true, failures: [], ...request })}\n`,
      )
      const { ok } = JSON.parse((await lines.next()).value)
      if (ok?.problems.some(problem => problem.includes('failed')) !== false) process.exit(1)
      return ok
    },
    end: () => once(child.stdin.end() && child, 'exit'),
  }
}

/** Tells the process what is new in a conversation, as the plugin does. */
function conversation(hook, session) {
  let [keep, fresh, calls] = [0, [], 0]
  const ask = request => {
    const history = { keep, fresh }
    ;[keep, fresh] = [keep + fresh.length, []]
    return hook.ask({ ...request, session, history })
  }
  return {
    step: () => ask({ op: 'step' }),
    async result(text) {
      const id = `call-${calls++}`
      fresh.push({ role: 'assistant', text: '', toolUses: [{ tool_use_id: id, tool: 'Bash', input: { command: id } }] })
      const result = { tool_use_id: id, text, isError: false }
      const reply = await ask({ op: 'result', result })
      if (text.length > 1000 && reply.text === text) process.exit(1)
      fresh.push({ role: 'user', text: '', toolUses: [], toolResults: [{ ...result, text: reply.text }] })
    },
  }
}

/** Each round has a new process, and the cases take turns, so that load falls on all alike. */
export async function run() {
  const cwd = scratch()
  const old = startHook(cwd)
  const long = conversation(old, 'long')
  for (let n = 0; n < EARLIER_CALLS; n++) {
    await long.result(n % 4 ? `done ${n}` : TEXTS.json(30, 1000 + n))
    await long.step()
  }
  let [hook, short] = []
  const cases = {
    '`node -e 0`': () => spawnSync(process.execPath, ['-e', '0'], { env: {} }),
    'Starting the process, once a session': n => {
      hook = startHook(cwd)
      short = conversation(hook, `s${n}`)
      return hook.ask({ op: 'start', session: `s${n}` })
    },
    'Counting its first request': () => short.step(),
    'Its first result: a log of 200 lines': n => short.result(TEXTS.log(200, n)),
    'A second such log': n => short.result(TEXTS.log(200, 100 + n)),
    'JSON of 30 records': n => short.result(TEXTS.json(30, n)),
    'A short result, which passes': () => short.result('ok'),
    [`That JSON after ${EARLIER_CALLS} calls`]: n => long.result(TEXTS.json(30, 100 + n)),
    [`Counting a request after ${EARLIER_CALLS} calls`]: () => long.step(),
  }
  const waits = Object.keys(cases).map(() => [])
  for (let n = 0; n < ROUNDS; n++) {
    for (const [index, work] of Object.values(cases).entries()) waits[index].push(await timed(() => work(n)))
    await hook.end()
  }
  await old.end()
  printTable(
    "Claude Code's hook",
    ['Work', 'Median (ms)', '90th percentile', 'Times `node -e 0`'],
    Object.keys(cases).map((name, index) => {
      const own = waits[index]
      return [name, median(own), quantile(own, 0.9), median(own) / median(waits[0])]
    }),
  )
}
