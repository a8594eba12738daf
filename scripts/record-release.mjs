// Has a built release write test/fixtures/release-NAME, through its public API and its command alone.
//   node scripts/record-release.mjs FOLDER NAME
import { deepStrictEqual } from 'node:assert'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { startPostgres } from './postgres-server.mjs'

function refuse(cause) {
  console.error(cause)
  process.exit(2)
}

const [release, name] = process.argv.slice(2)
if (!/^[\w.-]+$/.test(name ?? '')) refuse('usage: node scripts/record-release.mjs FOLDER NAME')
const bin = resolve(release, 'dist/bin/density-guard.js')
const target = fileURLToPath(new URL(`../test/fixtures/release-${name}`, import.meta.url))
if (!existsSync(bin)) refuse(`${bin} is missing; build the release first`)
if (existsSync(target)) refuse(`${target} is there already, and what a release wrote is never edited`)
for (const key of Object.keys(process.env)) if (/^(DENSITY|DSH)_/.test(key)) delete process.env[key]
const { createGuard } = await import(pathToFileURL(resolve(release, 'dist/lib/index.js')))

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i))
const lines = (count, make) => times(count, make).join('\n')
const user = content => ({ role: 'user', content })
const answer = content => ({ role: 'assistant', content })
const call = (id, content, tool = 'bash') => [
  {
    role: 'assistant',
    content: null,
    tool_calls: [{ id, type: 'function', function: { name: tool, arguments: JSON.stringify({ command: id }) } }],
  },
  { role: 'tool', tool_call_id: id, content },
]
const report = id => lines(14, i => `${id} says that row ${i} of the report is in order today`)
const reports = (label, count) => times(count, i => call(`${label}${i}`, report(`${label}${i}`))).flat()
const log = (label, error = 'cannot open stock.db') =>
  lines(44, i => `2026-03-02T09:00:${10 + i}Z ${i === 15 ? `ERROR ${error}` : `INFO ${label} ${i}`}`)
const part = i => ({ id: i, name: `part-${i}`, price: i * 2.5, inStock: i % 3 > 0 })
const unlike = i => ({ [`a${i}`]: i, [`b${i}`]: [1, 2, 3, 4, 5, 6, 7, 8], [`c${i}`]: true })
const spaced = value => JSON.stringify(value, null, 1).replace(/\n */g, '  ')
const context = (hunk, from) => lines(3, i => ` const unchanged${hunk}_${from + i} = compute(${i}, options)`)
const hunk = i =>
  `@@ -${i * 20 + 1},7 +${i * 20 + 1},7 @@\n${context(i, 0)}\n-old(${i})\n+fresh(${i})\n${context(i, 3)}`

/** One result for each lossless codec, one with a host's wrapping, a diff, a log, a repeat, and two that pass. */
const ENTRIES = [
  user('Look at the shop.'),
  ...call('json-table', JSON.stringify(times(10, part), null, 2)),
  ...call('json', JSON.stringify(Object.assign(...times(6, unlike)), null, 4)),
  ...call(
    'jsonl-table',
    lines(14, i => JSON.stringify(part(i))),
  ),
  ...call(
    'jsonl',
    lines(9, i => spaced(unlike(i))),
  ),
  ...call(
    'grep',
    lines(16, i => `packages/server/source/routes/orders${i >> 3}.js:${i + 1}:  load(${i})`),
  ),
  ...call('diff', `--- a/app.js\n+++ b/app.js\n${lines(4, hunk)}\n`),
  ...call('log', `${log('served')}\n[exit code: 1]`),
  ...call('report', report('stock')),
  ...call('repeat', report('stock')),
  ...call('small', 'ok'),
  ...call('wrapped', `${lines(20, i => `./packages/client/source/widgets/file${i}.js`)}\n[exit code: 1]`),
  ...call(
    'paths',
    lines(24, i => `./packages/server/source/routes/group${i >> 3}/file${i}.js`),
  ),
]
const RULE = 'The legacy_id column must never be dropped, because billing reads it.'
const SUMMARY = 'Summary: the user asked for a look at the shop.'
const USAGE = { prompt_tokens: 900, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 600 } }
const markerIn = value => /#density-(\w+)/.exec(JSON.stringify(value))

/** Gives the last request of each session, and the id of a text that is to be erased. */
async function useLibrary(options) {
  const requests = new Map()
  const model = { complete: async () => ({ text: 'The reports were in order.', finished: true }) }
  const under = async (settings, work, more) => {
    const guard = await createGuard({
      ...options,
      configFile: false,
      settings: { extends: 'recommended', ...options.settings, ...settings },
      services: { model },
      ...more,
    })
    return work(guard).finally(() => guard.close())
  }
  const send = async (session, history) => {
    const { messages } = await session.prepare(history, { format: 'chat', model: 'claude-sonnet-4' })
    requests.set(session.id, { session: session.id, history, sent: messages })
    return messages
  }
  const keepTwo = { pruner: { options: { keep: 2, minBatchTokens: 0 } } }

  await under({ mode: 'safe' }, async guard => {
    const entries = guard.session('entries')
    await entries.recall({ marker: markerIn(await send(entries, ENTRIES))[0], lines: '2-3' })
    await entries.recall({ marker: '#density-0badc0de' })
    await entries.reportUsage(USAGE)
    await send(guard.session('分支/1', { parent: 'entries' }), [
      ...ENTRIES.slice(0, 3),
      user('A question on the side.'),
    ])
    await send(guard.session('chinese'), [
      user('看看这个商店的日志。'),
      ...call('log', log('已处理商店的订单', '无法打开库存')),
    ])

    const [guarded, hidden] = [guard.session('guarded'), [user(`Hello there. ${RULE}`), answer('Noted.')]]
    await send(guarded, hidden.slice(0, 1))
    await guarded.compacted({ format: 'chat', hidden, summary: SUMMARY })
    await send(guarded, [user(SUMMARY)])
    await send(guarded, [user(SUMMARY), answer('Ready.'), user('Go on.')])
  })
  await under({ prices: 'none', strategies: keepTwo }, async guard => {
    const [session, history] = [guard.session('stubs'), [user('Run the reports.'), ...reports('job', 4)]]
    // The rewind undoes a stub.
    for (const length of [9, 7, 9]) await send(session, history.slice(0, length))
  })
  await under({ extends: 'paper', strategies: keepTwo }, guard =>
    send(guard.session('paper'), [user('Run the reports.'), ...reports('job', 4)]),
  )
  await under({ surface: true }, guard =>
    send(guard.session('cards'), [user('Run the reports.'), ...reports('job', 3), answer('Done.'), user('Go on.')]),
  )
  await under({ mode: 'shadow' }, guard => send(guard.session('shadow'), ENTRIES.slice(0, 3)))
  const broken = { name: 'broken', write: () => Promise.reject(new Error('the collector is away')) }
  await under({}, guard => send(guard.session('failed'), [user('Hello.')]), { sinks: [broken] })
  const secret = await under({}, guard => guard.session('erased').compress({ tool: 'bash', text: log('secret') }))
  return { requests: [...requests.values()], erased: markerIn(secret.text)[1] }
}

/** Gives what a client sent to the proxy, and what the proxy sent on. */
async function useProxy(options) {
  let sent
  const upstream = createServer(async (request, response) => {
    sent = await text(request)
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ choices: [], usage: USAGE }))
  })
  await once(upstream.listen(0, '127.0.0.1'), 'listening')
  const args = [bin, 'proxy', '--port', '0', '--upstream', `http://127.0.0.1:${upstream.address().port}`]
  const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'inherit'] })
  const ended = once(child, 'close')
  try {
    const [url] = await Promise.race([once(child.stdout, 'data'), ended])
    const [key, session, anchors] = ['key-a', 'shop', ['the door is red', '钥匙是蓝色的']]
    const headers = {
      authorization: `Bearer ${key}`,
      'x-density-session': session,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    }
    const post = async (path, body) => {
      const reply = await fetch(String(url).trim() + path, { method: 'POST', headers, body })
      const said = await reply.text()
      if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${said}`)
    }
    for (const content of anchors) {
      const params = { name: 'premise_anchor', arguments: { action: 'add', content } }
      await post('/density/mcp', JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }))
    }
    const body = JSON.stringify({
      model: 'gpt',
      messages: [user(`Hello there. ${RULE}`), ...call('log', log('relayed'))],
      tools: [{ type: 'function', function: { name: 'density_recall', parameters: {} } }],
    })
    await post('/v1/chat/completions', body)
    return { key, session, anchors, body, sent }
  } finally {
    child.kill()
    await ended
    upstream.close()
  }
}

/** Plays every session into one store. */
async function record(folder, store) {
  const [home, workspace] = [join(folder, 'home'), join(folder, 'workspace')]
  for (const path of [home, workspace]) mkdirSync(path, { recursive: true })
  writeFileSync(join(home, 'strategies.yml'), 'extends: recommended\nrules:\n  - { tools: [vault], archive: false }\n')
  const options = { cwd: workspace, env: { ...process.env, DENSITY_HOME: home, DENSITY_STORE: store } }
  const cli = (...args) => execFileSync(process.execPath, [bin, ...args], { ...options, encoding: 'utf8' })
  const { requests, erased } = await useLibrary({ home, workspace, settings: { store } })
  const proxy = await useProxy(options)
  cli('forget', erased)
  // Only a folder that exists can be trusted. Its path is the one thing that is changed in what the release wrote.
  cli('trust', workspace)
  const trusted = join(home, 'trusted.json')
  writeFileSync(trusted, readFileSync(trusted, 'utf8').replace(realpathSync(workspace), '/projects/shop'))
  const { sessions } = JSON.parse(cli('stats', '--json'))
  const ledgers = Object.fromEntries(sessions.map(({ id, requests, saved }) => [id, { requests, net: saved.net }]))
  return { home, exported: cli('export'), expected: { erased, ledgers, requests, proxy } }
}

const work = mkdtempSync(join(tmpdir(), 'density-release-'))
process.env.DSH_HOME = join(work, 'dsh')
let postgres
try {
  postgres = await startPostgres()
  const url = postgres.createDatabase()
  const { home, exported, expected } = await record(join(work, 'files'), 'files')
  deepStrictEqual((await record(join(work, 'postgres'), url)).expected, expected)
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', url], { encoding: 'utf8' })
  cpSync(home, join(target, 'home'), { recursive: true })
  writeFileSync(join(target, 'export.jsonl'), exported)
  // Events are JSON and texts are hex, so no line of a value looks like a comment or a command of psql.
  writeFileSync(join(target, 'postgres.sql'), dump.replace(/^(?:--.*|\\.*)?\n/gm, ''))
  writeFileSync(join(target, 'expected.json'), `${JSON.stringify(expected, null, 1)}\n`)
} finally {
  postgres?.remove()
  rmSync(work, { recursive: true, force: true })
}
