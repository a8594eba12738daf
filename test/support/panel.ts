import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { FileStore } from '../../src/stores/file-store.js'
import { BIN } from './cli.js'
import { testGuard } from './guard.js'
import { scratch } from './scratch.js'
import { answer, requestsOf, shell, step, user } from './sessions.js'
import { recordsJson, serviceLog, times } from './texts.js'

export const MARKUP = '<img src=x onerror="document.title=1">'
export const ROUTES = ['snapshot', 'sessions', 'session', 'timeline', 'memory', 'text?decision=0', 'texts'].map(
  route => `/density/${route}`,
)

export const homeGuard = (settings = {}, options = {}) =>
  testGuard({ home: process.env.DENSITY_HOME, settings, ...options })

/** The real command, on the test's home folder. */
export async function dashboard(port = 0, ...flags) {
  const server = spawn(process.execPath, [BIN, 'dashboard', '--port', String(port), ...flags], { cwd: scratch() })
  onTestFinished(() => server.kill())
  const url = String(await once(server.stdout, 'data')).trim()
  return {
    url,
    at: place => `${url}/#density?${new URLSearchParams(place)}`,
    get: async (route, query = {}) => (await fetch(`${url}/density/${route}?${new URLSearchParams(query)}`)).json(),
    stop: () => server.kill() && once(server, 'exit'),
  }
}

/** Appends made-up events, for sizes and figures that would take long to bring about. */
export async function record(session, bodies, at = Date.now()) {
  const store = new FileStore(join(process.env.DENSITY_HOME, 'events'))
  const events = bodies.map(body => ({ v: 1, at, ...body }))
  await store.append(session, (await store.read(session, 0)).version, events)
}

export const named = (folder, more = {}) => ({ type: 'session-named', origin: { host: 'gptme', folder, ...more } })

export const passed = tool => ({
  ...{ type: 'result-passed', key: tool, tool, digest: 'ab'.repeat(32), bytes: 9, tokens: 3 },
  ...{ attempts: [], reason: 'small' },
})

/** A request of which nothing was cached, unless `tokens` say so. */
export const request = (raw, sent, tokens = {}, route = {}) => ({
  ...{ type: 'request-sent', route, prices: { cached: 0.1, uncached: 1 } },
  tokens: { raw, sent, schema: 0, recall: 0, notice: 0, rawUncached: raw, sentUncached: sent, wouldSave: 0, ...tokens },
  ...{ savedBy: {}, forRecall: false, checkpoints: [], attempts: [], off: [] },
})

export const RULES = [
  'The legacy_id column must never be dropped, because billing reads it.',
  'The staging database must listen on port 5433.',
  'Never push to the release branch without asking me.',
  'All invoices must be rounded half to even.',
  'Do not touch the vendor folder.',
  'The export must always be encoded as UTF-8.',
  'Passwords must never appear in a log line.',
]
export const CORRECTION = 'Actually, the staging database must listen on port 6544 instead of 5433.'
export const ROUTE = { model: 'claude-sonnet-5-5', contextWindow: 64_000 }

/** A real session with rewrites, prunes, a recall and a compaction, which ends before the request that follows that. */
export async function compactedSession(guard, id) {
  const session = guard.session(id)
  const history = [
    ...RULES.flatMap(rule => [user(rule), answer('Noted.')]),
    user(CORRECTION),
    ...step('bash', { command: 'cat app.log' }, serviceLog(300, { 150: `ERROR bad input ${MARKUP}` })),
    ...step('bash', { command: 'cat logs/parts.json' }, recordsJson(60)),
    ...times(24, i => shell(`job${i}`, 120)).flat(),
  ]
  const last = (await requestsOf(session, history, ROUTE)).at(-1)
  await session.reportUsage({ prompt_tokens: 48_000, completion_tokens: 1 })
  await session.recall({ marker: /#density-\w+/.exec(JSON.stringify(last.messages))[0] })
  await session.compacted({ format: 'chat', hidden: history, summary: 'Some reports were run.' })
  return { session, goOn: () => requestsOf(session, [user('Some reports were run.'), user('Go on.')], ROUTE) }
}
