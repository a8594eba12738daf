import type { Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { SessionSnapshot } from '../../core/contract/ledger.js'
import { snapshotOf, snapshotOfWindows } from '../../core/state/ledger/snapshot.js'
import { windowsOf } from '../../core/state/ledger/windows.js'
import type { Runtime } from '../../core/state/runtime.js'
import { sessionsCalled } from '../../hosts/proxy/caller.js'
import { formatPercent, formatTable } from '../../lab/table.js'
import { densityWindows } from '../../sinks/ledger.js'
import { type PolicyFlags, terminalLocale, withConfigFlags, withEngine } from '../engine.js'
import { print, printJson } from '../io.js'

export function addStats(program: Command): void {
  withConfigFlags(program.command('stats'))
    .description('report what each session has saved, newest first')
    .argument('[session]', 'one session, shown window by window')
    .option('--json', 'print the report as JSON')
    .action(async (only: string | undefined, flags: PolicyFlags & { json?: boolean }) => {
      await withEngine(flags, async ({ runtime }) => {
        const sessions = await snapshots(runtime, only)
        if (only !== undefined && sessions.length === 0) throw new InputError(`there is no session "${only}"`)
        if (flags.json) return printJson({ estimated: true, sessions })
        const windows = only === undefined ? [] : sessions.flatMap(session => session.windows)
        const rows = [
          ...sessions,
          ...windows.map(window => snapshotOfWindows(`  ${window.model ?? window.windowId}`, [window])),
        ]
        print(formatStats(rows, terminalLocale(runtime.policy)))
      })
    })
}

async function snapshots({ store, policy }: Runtime, only: string | undefined): Promise<SessionSnapshot[]> {
  const older = densityWindows(policy.ledgerDir)
  const found: SessionSnapshot[] = []
  const all = [...new Set([...(await store.sessions()), ...older.keys()])]
  for (const id of only === undefined ? all : sessionsCalled(only, all)) {
    const { events } = await store.read(id, 0)
    const inherited = older.get(id)
    if (inherited) found.push(snapshotOfWindows(id, [...inherited, ...windowsOf(id, events)]))
    else if (events.length > 0) found.push(snapshotOf(id, events))
  }
  return found.sort((a, b) => b.updatedAt - a.updatedAt)
}

function formatStats(sessions: readonly SessionSnapshot[], locale: Locale): string {
  if (sessions.length === 0) return say(locale, 'No session has been recorded yet.\n', '还没有会话记录。\n')
  const header = say(
    locale,
    'session|requests|gross|net|tokens saved|bill saved|would save|recalls|compactions|peak|failures',
    '会话|请求数|毛节省|净节省|token 节省|费用节省|可节省|取回|压缩|峰值|故障',
  )
  const rows = sessions.map(({ id, requests, saved, compactions, failures, windows }) => {
    const share = (ratio: number): string => formatPercent(saved.baseline > 0 ? ratio * 100 : null)
    const peak = Math.max(0, ...windows.map(window => window.pressurePeak ?? 0))
    const cells = [
      id,
      requests,
      saved.carried,
      saved.net,
      share(saved.ratio),
      share(saved.billRatio),
      saved.wouldBillRatio === undefined ? saved.wouldSave : `${saved.wouldSave} (${share(saved.wouldBillRatio)})`,
      saved.recallCalls,
    ]
    return [...cells, compactions, formatPercent(peak > 0 ? peak * 100 : null), failures].map(String)
  })
  const note = say(
    locale,
    'Tokens are estimates. Net is after the recall tool, recalls, notices and summary calls. Beside "would save" is its share of the bill.',
    'token 数为估算值。净节省已扣除取回工具、取回内容、提醒和摘要调用。“可节省”后的百分比是费用的比例。',
  )
  return `${formatTable([header.split('|'), ...rows], 1)}\n${note}\n`
}
