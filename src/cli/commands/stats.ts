import type { Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import type { Locale } from '../../core/base/locale.js'
import type { SessionSnapshot } from '../../core/contract/ledger.js'
import { nested } from '../../core/state/ledger/session-names.js'
import { snapshotOf, snapshotOfWindows } from '../../core/state/ledger/snapshot.js'
import { statusOf } from '../../core/state/ledger/status.js'
import { windowsOf } from '../../core/state/ledger/windows.js'
import type { Runtime } from '../../core/state/runtime.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { densityWindows } from '../../sinks/ledger.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson } from '../io.js'
import { formatStats } from '../stats-table.js'

export function addStats(program: Command): void {
  withConfigFlags(program.command('stats'))
    .description('report what each session has saved, newest first')
    .argument('[session]', 'one session, shown window by window')
    .option('--json', 'print the report as JSON')
    .action(async (only: string | undefined, flags: PolicyFlags & { json?: boolean }) => {
      await withEngine(flags, async ({ runtime }) => {
        const locale = flags.json ? 'en' : terminalLocale(runtime.policy)
        const sessions = await snapshots(runtime, only, locale)
        if (only !== undefined && sessions.length === 0) throw new InputError(`there is no session "${only}"`)
        if (flags.json) return printJson({ estimated: true, sessions })
        const windows = only === undefined ? [] : sessions.flatMap(session => session.windows)
        const rows = [
          ...nested(sessions),
          ...windows.map(window => ({
            session: snapshotOfWindows(window.model ?? window.windowId, [window]),
            depth: 1,
          })),
        ]
        print(formatStats(rows, locale))
      })
    })
}

async function snapshots(
  { store, policy }: Runtime,
  only: string | undefined,
  locale: Locale,
): Promise<SessionSnapshot[]> {
  const older = densityWindows(policy.ledgerDir)
  const found: SessionSnapshot[] = []
  const all = [...new Set([...(await store.sessions()), ...older.keys()])]
  for (const id of only === undefined ? all : sessionsCalled(only, all)) {
    const { events } = await store.read(id, 0)
    const inherited = older.get(id)
    const status = statusOf(events, locale)
    if (inherited)
      found.push({ ...snapshotOfWindows(id, [...inherited, ...windowsOf(id, events)]), ...(status && { status }) })
    else if (events.length > 0) found.push(snapshotOf(id, events, locale))
  }
  return found.sort((a, b) => b.updatedAt - a.updatedAt)
}
