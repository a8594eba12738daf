import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chmodSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { BIN, cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { results, step, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'

const home = () => process.env.DENSITY_HOME
const logOf = name => serviceLog(60).replaceAll('items', name)
const historyOf = name => [user('Check.'), ...step('bash', {}, logOf(name), name)]
const doctor = () => cli(['doctor'])

async function sentFor(name) {
  const guard = await testGuard({ home: home() })
  const [text] = results((await guard.session('s').prepare(historyOf(name), { format: 'chat' })).messages)
  await guard.close()
  return text
}

/** Starts a host with work for a good while, kills it so many milliseconds after its first reply, and gives what it handed out. */
async function killedHost(run, delay) {
  const child = spawn(process.execPath, [BIN, 'bridge'], { stdio: ['pipe', 'pipe', 'ignore'] })
  const session = `s${run % 20}`
  const prepare = name => ({
    id: name,
    op: 'prepare',
    session,
    format: 'chat',
    keep: 0,
    messages: historyOf(name),
    tools: ['density_recall'],
  })
  const requests = [{ id: 0, op: 'hello' }, ...times(60, n => prepare(`run${run}x${n}`))]
  const send = () => child.stdin.write(`${JSON.stringify({ v: 1, ...requests.shift() })}\n`)
  child.stdin.on('error', () => undefined)
  const [ended, handed] = [once(child, 'close'), []]
  send()
  for await (const line of createInterface({ input: child.stdout })) {
    const { id, ok } = JSON.parse(line)
    if (requests.length > 0) send()
    if (id === 0) continue
    if (handed.length === 0) void sleep(delay).then(() => child.kill('SIGKILL'))
    handed.push({ session, name: id, marker: markerIn(JSON.stringify(ok)) })
  }
  expect((await ended)[1]).toBe('SIGKILL')
  return handed
}

test('after kill -9 at 200 random points, every marker that was handed out recalls, and the store opens', async () => {
  const delays = [...fc.sample(fc.noBias(fc.integer({ min: 0, max: 40 })), 200).entries()]
  const handed = []
  const worker = async () => {
    while (delays.length > 0) handed.push(...(await killedHost(...delays.pop())))
  }
  await Promise.all([worker(), worker()])
  expect(handed.length).toBeGreaterThan(200)
  const guard = await testGuard({ home: home() })
  for (const { session, name, marker } of handed) {
    expect(await guard.original(marker)).toBe(logOf(name))
    expect((await guard.session(session).recall({ marker, lines: '1' })).text).toContain(`/${name}/0 `)
  }
  expect(doctor()).toMatchObject({ status: 0, out: expect.stringContaining('20 session(s) open') })
})

test('after a torn last line the host sends the same bytes, and doctor names the file and then the session', async () => {
  const before = await sentFor('a')
  appendFileSync(join(home(), 'events/s.jsonl'), '{"session":"s","version":2,"nonce":"0","ev')
  expect(doctor().out).toMatch(/tore the last line of: .*s\.jsonl/)
  expect([await sentFor('a'), await sentFor('b')]).toEqual([before, expect.stringContaining('[统计]')])
  expect(doctor()).toMatchObject({ status: 0, out: expect.stringMatching(/damaged records .*: s\n/) })
})

test.each([
  ['corrupt', path => writeFileSync(path, 'garbage')],
  ['missing', path => rmSync(path)],
])('a %s archive file is named by recall and doctor, and mended by the host’s next request', async (fault, spoil) => {
  const before = await sentFor('a')
  const id = markerIn(before).slice(-8)
  spoil(filesBelow(home()).find(path => path.includes(id)))
  expect((await (await testGuard({ home: home() })).session('s').recall({ marker: before })).text).toContain(
    'missing from the archive or damaged',
  )
  expect(doctor()).toMatchObject({ status: 1, out: expect.stringMatching(`${fault}.*: ${id}`) })
  expect([await sentFor('a'), cli(['recall', id, '--all']).out, doctor().status]).toEqual([before, logOf('a'), 0])
})

test.each([
  ['a full disk', 'cat /dev/zero > "$DENSITY_HOME/filler" || true', 'the disk is full'],
  ['a read-only home', 'mount -o remount,ro "$DENSITY_HOME"', 'it is read-only'],
])('with %s the host gets its text, earlier markers recall, and doctor names the cause', (_, fault, cause) => {
  const cwd = scratch({ early: logOf('early'), late: logOf('late') })
  const script = `guard() { "$0" "$BIN" "$@"; }
    mount -t tmpfs -o size=1m,mode=700 none "$DENSITY_HOME"
    marker=$(guard compress early | grep -o 'density-[0-9a-f]*')
    ${fault}
    guard compress late > sent 2> said
    guard recall "$marker" --all > recalled
    guard doctor || true`
  // In a namespace of its own, where any user may mount a small file system.
  const args = [
    ...(process.getuid() === 0 ? [] : ['--map-root-user']),
    '--mount',
    'bash',
    '-ec',
    script,
    process.execPath,
  ]
  const report = execFileSync('unshare', args, { cwd, env: { ...process.env, BIN }, encoding: 'utf8', stdio: 'pipe' })
  expect(['sent', 'recalled', 'said'].map(name => readFileSync(join(cwd, name), 'utf8'))).toEqual([
    logOf('late'),
    logOf('early'),
    expect.stringContaining('storage failed'),
  ])
  expect(report).toMatch(new RegExp(`PROBLEM storage: cannot write to .*archive: ${cause}`))
})

test('two processes on one session send the same bytes at every step, and leave a sound store', async () => {
  const hosts = await Promise.all(times(2, () => startBridge({ hello: { settings: { prices: 'none' } } })))
  const history = [user('Check.')]
  for (const n of times(40, n => n)) {
    history.push(...step('bash', { command: `logs ${n}` }, logOf(`part${n}`)))
    const [first, second] = await Promise.all(hosts.map(host => host.prepare(0, history, { format: 'chat' })))
    expect(first).toEqual(second)
    expect(first.entries.at(-1).message.content).toContain('[统计]')
  }
  await Promise.all(hosts.map(host => host.end()))
  expect(doctor()).toMatchObject({ status: 0, out: expect.not.stringContaining('damaged') })
})

test('there is no lock to go stale: a dead writer’s draft blocks nothing, doctor names it, and gc removes it', async () => {
  const marker = markerIn(await sentFor('a'))
  const path = filesBelow(home()).find(file => file.includes(marker.slice(-8)))
  const draft = `${path}.3f2b8c1e-0000-4000-8000-000000000000.tmp`
  rmSync(path)
  writeFileSync(draft, 'half', { mode: 0o600 })
  utimesSync(draft, 0, 0)
  expect([markerIn(await sentFor('a')), cli(['recall', marker]).status]).toEqual([marker, 0])
  expect(doctor().out).toContain(`stale drafts: ${draft}`)
  cli(['gc'])
  expect(filesBelow(home())).not.toContain(draft)
})

test('every file and folder is for its owner alone under any umask, and doctor names one that is not', async () => {
  process.env.DENSITY_HOME = join(scratch(), 'new')
  const cwd = scratch({ 'strategies.yml': 'mirror: true', a: logOf('a') })
  cli(['trust'], { cwd })
  const request = {
    v: 1,
    op: 'prepare',
    session: 's',
    format: 'chat',
    keep: 0,
    messages: historyOf('b'),
    tools: ['density_recall'],
  }
  const input = `{"v": 1, "op": "hello"}\n${JSON.stringify(request)}\n`
  execFileSync('bash', ['-ec', 'umask 0; "$0" "$1" bridge; "$0" "$1" trust', process.execPath, BIN], {
    cwd,
    input,
    stdio: 'pipe',
  })
  const paths = [home(), ...filesBelow(home()).flatMap(path => [path, join(path, '..')])]
  expect(paths.length).toBeGreaterThan(16)
  expect(paths.filter(path => statSync(path).mode & 0o077)).toEqual([])
  chmodSync(join(home(), 'events/s.jsonl'), 0o644)
  expect(doctor().out).toMatch(/other users can read: .*s\.jsonl\n.*chmod/)
})
