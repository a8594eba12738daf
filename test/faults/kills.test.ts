import { once } from 'node:events'
import { mkdirSync, readFileSync, watch } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { LARGE_CHARS } from '../../src/core/base/text.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { asBridgeHost, asClaudeCode, lineProcess, played } from '../support/line-hosts.js'
import { COLUMN } from '../support/notices.js'
import { scratch } from '../support/scratch.js'
import { code, output } from '../support/sessions.js'
import { numbered, recordsJson, serviceLog, times, unifiedDiff } from '../support/texts.js'

/** `KILLS=2000` makes a long run of it. */
const KILLS = Number(process.env.KILLS ?? 20)
const KILLS_A_STORY = 5

const bash = (command, text) => ({ tool: 'bash', args: { command }, text })
const read = text => ({ tool: 'read', args: { file_path: 'cart.js' }, text: numbered(text, n => `${n}→`.padStart(7)) })
const [FILE, OLD] = [code('cart', 90), code('till', 60)]
const LARGE_LOG = serviceLog(Math.ceil(LARGE_CHARS / 50), { 900: 'ERROR cannot open /srv/large.db' })
const ACTS = [
  { say: COLUMN },
  { tool: 'edit', args: { file_path: 'till.js', old_string: OLD, new_string: 'gone' }, text: 'Done.' },
  bash('report a', output('a')),
  bash('./run.sh; git diff', `${serviceLog()}\n${unifiedDiff()}`),
  read(FILE),
  read(FILE.replace('offset(40)', 'changed()')),
  bash('orders', recordsJson()),
  bash('logs', LARGE_LOG),
  bash('true', 'ok'),
  { compact: true },
  bash('logs later', serviceLog(130)),
]
const ORIGINALS = [OLD, ...ACTS.map(({ text }) => text)]

/** By what an answer shows that the thing has happened. */
const SIGNS = {
  segments: 'of lines 1-120 only',
  pointers: '[= lines 1-40: as lines 1-40',
  'a table': 'table of 30 rows',
  'an argument stub': '[stub, not what you wrote',
  'a large result': '/srv/large.db',
  'carried words': COLUMN,
}
const ALWAYS = ['segments', 'pointers', 'a large result', 'carried words']

const markersIn = answers => [...new Set(JSON.stringify(answers).match(/#density-[0-9a-f]+/g))]

/** Those that a process has started, and that still run. */
const workersOf = ({ pid }) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []
function hasEnded(pid) {
  try {
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return true
  }
}

/** A timer seldom hits the instants between a text, the event that cites it, and the answer. A watch on their folders does. */
const FOLDERS = ['archive/v1', 'events']
/** A number is a percentage of the time that the request takes. */
const MOMENTS = fc.noBias(fc.oneof(fc.integer({ min: 0, max: 200 }), fc.constantFrom(...FOLDERS)))

describe.each([
  { command: 'bridge', host: asBridgeHost, session: 's', things: [...ALWAYS, 'an argument stub'] },
  // Claude Code lets nobody change its history, so it has no stubs.
  { command: 'claude-code-hook', host: asClaudeCode, session: 'claude-code-s', things: [...ALWAYS, 'a table'] },
])('kill -9 of the $command process', ({ command, host, session, things }) => {
  async function expectToRecall(home, answers, isOver = true) {
    const guard = await testGuard({ home })
    for (const marker of markersIn(answers)) {
      const original = await guard.original(marker)
      expect(ORIGINALS.includes(original) || original.includes(COLUMN), marker).toBe(true)
      // A model's recall would change what is pruned next.
      if (isOver) expect((await guard.session(session).recall({ marker, lines: '1' })).isError).toBe(false)
    }
    await guard.close()
  }

  /** Plays the story. At each request in `kills` the process is killed after so many ms or a write to that folder, or else at its answer. */
  async function story(kills = new Map()) {
    const [home, cwd] = [scratch({ 'strategies.yml': 'prices: none' }), scratch()]
    const seen = { home, took: [], workers: [], kills: 0, cutOff: 0, withWorker: 0 }
    for (const folder of FOLDERS) mkdirSync(join(home, folder), { recursive: true, mode: 0o700 })
    const start = async () => {
      const started = lineProcess(command, { env: { DENSITY_HOME: home }, cwd })
      await started.ask(
        command === 'bridge'
          ? { op: 'hello' }
          : { ...host([{ say: '' }]).next().value, op: 'start', history: undefined },
      )
      return started
    }
    const handed = []
    let running = await start()
    const answers = await played(host(ACTS), async (request, nth) => {
      const moment = kills.get(nth)
      const watcher = FOLDERS.includes(moment) ? watch(join(home, moment)) : undefined
      const [began, answered] = [performance.now(), running.ask(request)]
      if (kills.has(nth)) {
        await Promise.race([answered, watcher ? once(watcher, 'change') : sleep(moment)])
        const workers = workersOf(running.child)
        running.child.kill('SIGKILL')
        watcher?.close()
        expect((await running.ended)[1]).toBe('SIGKILL')
        await vi.waitUntil(() => workers.every(hasEnded), { timeout: 60_000 })
        seen.kills++
        if (workers.length > 0) seen.withWorker++
        if (!(await answered)) seen.cutOff++
        // Before the next process, which would store a missing text again.
        await expectToRecall(home, [...handed, await answered], false)
        running = await start()
      }
      const { ok, error } = (await answered) ?? (await running.ask(request))
      expect(error).toBeUndefined()
      seen.took.push(performance.now() - began)
      seen.workers.push(workersOf(running.child).length)
      handed.push(ok)
      return ok
    })
    running.child.stdin.end()
    await running.ended
    return { ...seen, answers: answers.map(answer => JSON.stringify(answer)) }
  }

  const stories = Math.ceil(KILLS / 2 / KILLS_A_STORY)
  test(`${stories * KILLS_A_STORY} times, amid ${things.join(', ')}: the next sends the same bytes, and every marker recalls`, {
    timeout: 600_000 + stories * 120_000,
  }, async () => {
    const calm = await story()
    const places = things.map(thing => calm.answers.findIndex(answer => answer.includes(SIGNS[thing])))
    expect([places.includes(-1), new Set(places).size], String(places)).toEqual([false, KILLS_A_STORY])
    expect(calm.workers.findIndex(Boolean)).toBe(places[things.indexOf('a large result')])
    expect(markersIn(calm.answers).length).toBeGreaterThanOrEqual(6)

    const moments = fc.sample(MOMENTS, stories * KILLS_A_STORY)
    const inMs = (nth, moment) => (FOLDERS.includes(moment) ? moment : (calm.took[nth] * moment) / 100)
    const all = { kills: 0, cutOff: 0, withWorker: 0 }
    for (const _ of times(stories, String)) {
      const seen = await story(new Map(places.map(nth => [nth, inMs(nth, moments.pop())])))
      expect(seen.answers).toEqual(calm.answers)
      await expectToRecall(seen.home, seen.answers)
      expect(cli(['doctor'], { env: { DENSITY_HOME: seen.home } })).toMatchObject({
        status: 0,
        out: expect.stringContaining('1 session(s) open'),
      })
      for (const count of Object.keys(all)) all[count] += seen[count]
    }
    console.log(`${command}: ${all.kills} kills, ${all.cutOff} before the answer, ${all.withWorker} with a worker`)
    expect([all.kills, all.cutOff > 0, all.withWorker > 0]).toEqual([stories * KILLS_A_STORY, true, true])
  })
})
