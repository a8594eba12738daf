// The dashboard over 5,000 sessions of ten steps and one of 5,000 decisions. Their events are those of a real session, repeated.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chromium } from 'playwright-core'
import which from 'which'
import { openStorage } from '../dist/lib/storage.js'
import { startPostgres } from '../scripts/postgres-server.mjs'
import { median, printTable, timed } from './figures.mjs'
import { agentStep, TASK } from './inputs.mjs'
import { BIN, benchGuard, scratch } from './setup.mjs'

const [SESSIONS, DECISIONS, STEPS, RUNS] = [5000, 5000, 10, 5]

async function sampleEvents({ store, archive }) {
  const guard = await benchGuard('memory', {}, { store, archive })
  const history = [TASK]
  for (let step = 0; step < STEPS; step++) {
    history.push(...agentStep(step))
    await guard.session('sample').prepare(history, { format: 'chat' })
  }
  await guard.close()
  return (await store.read('sample', 0)).events
}

async function measure(store) {
  const home = scratch()
  const storage = await openStorage({ store, archiveDir: `${home}/archive` }, home)
  const events = await sampleEvents(storage)
  for (let nth = 0; nth < SESSIONS - 2; nth += 2)
    await Promise.all([nth, nth + 1].map(id => storage.store.append(`session-${id}`, 0, events)))
  let version = 0
  const grow = async more => {
    version = await storage.store.append(
      'long',
      version,
      more.map(event => ({ ...event, at: Date.now() })),
    )
  }
  while (version < DECISIONS / STEPS) await grow(events)

  const server = spawn(process.execPath, [BIN, 'dashboard', '--port', '0', '--store', store], {
    cwd: home,
    env: { ...process.env, DENSITY_HOME: home },
  })
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which.sync('chromium') })
  try {
    const url = String(await once(server.stdout, 'data')).trim()
    const get = async route => (await fetch(`${url}/density/${route}`)).json()
    const warm = async work => {
      const runs = []
      while (runs.length < RUNS) runs.push(await timed(work))
      return median(runs)
    }
    const page = await browser.newPage({ locale: 'en-US' })
    const show = async (place, selector) => {
      await page.goto('about:blank')
      await page.goto(`${url}/#density?${place}`)
      await page.waitForFunction(wanted => document.querySelector(wanted), selector)
    }
    const first = await timed(() => get('sessions'))
    const rest = await timed(async () => {
      while ((await get('sessions')).pending > 0);
    })
    const figures = {
      'First page of the list, after a start': first,
      'All logs read, and the totals whole': first + rest,
      'A page or a search from then on': await warm(() => get('sessions?q=session-4&page=9')),
      'The long session, when it has changed': await warm(async () => {
        await grow(events.slice(-1))
        await get('session?sessionId=long')
        await get('timeline?sessionId=long')
      }),
      'The same, unchanged': await warm(() => get('session?sessionId=long')),
      'Chromium: loading the list': await warm(() => show('list=all', '.dg-sessions a')),
      'Chromium: loading the long session': await warm(() => show('session=long', '.dg-decisions li')),
    }
    const [{ found }, { decisions }] = [await get('sessions'), await get('timeline?sessionId=long')]
    if (found !== SESSIONS || decisions.length < DECISIONS)
      throw new Error(`${found} sessions, ${decisions.length} decisions`)
    return figures
  } finally {
    server.kill()
    await browser.close()
    await storage.release()
  }
}

export async function run() {
  const postgres = await startPostgres()
  try {
    const [files, database] = [await measure('files'), await measure(postgres.createDatabase())]
    const rows = Object.keys(files).map(work => [work, files[work], database[work]])
    printTable('The panel', ['Work', 'Files (ms)', 'PostgreSQL (ms)'], rows)
  } finally {
    postgres.remove()
  }
}
