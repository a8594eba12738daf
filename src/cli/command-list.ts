import { type AddCommand, runProgram } from './program.js'

/** In the order of the help. */
const COMMANDS: Record<string, () => Promise<AddCommand>> = {
  compress: async () => (await import('./commands/compress.js')).addCompress,
  recall: async () => (await import('./commands/recall.js')).addRecall,
  expand: async () => (await import('./commands/expand.js')).addExpand,
  measure: async () => (await import('./commands/measure.js')).addMeasure,
  explain: async () => (await import('./commands/explain.js')).addExplain,
  replay: async () => (await import('./commands/replay.js')).addReplay,
  compare: async () => (await import('./commands/compare.js')).addCompare,
  tune: async () => (await import('./commands/tune.js')).addTune,
  strategies: async () => (await import('./commands/strategies.js')).addStrategies,
  check: async () => (await import('./commands/check.js')).addCheck,
  anchor: async () => (await import('./commands/anchor.js')).addAnchor,
  stats: async () => (await import('./commands/stats.js')).addStats,
  rebuild: async () => (await import('./commands/rebuild.js')).addRebuild,
  gc: async () => (await import('./commands/gc.js')).addGc,
  forget: async () => (await import('./commands/forget.js')).addForget,
  export: async () => (await import('./commands/transfer.js')).addExport,
  import: async () => (await import('./commands/transfer.js')).addImport,
  init: async () => (await import('./commands/init.js')).addInit,
  'new-strategy': async () => (await import('./commands/new-strategy.js')).addNewStrategy,
  'new-sink': async () => (await import('./commands/new-strategy.js')).addNewSink,
  trust: async () => (await import('./commands/trust.js')).addTrust,
  install: async () => (await import('./commands/install.js')).addInstall,
  doctor: async () => (await import('./commands/doctor.js')).addDoctor,
  run: async () => (await import('./commands/run.js')).addRun,
  proxy: async () => (await import('./commands/proxy.js')).addProxy,
  mcp: async () => (await import('./commands/mcp.js')).addMcp,
  bridge: async () => (await import('./commands/bridge.js')).addBridge,
  'claude-code-hook': async () => (await import('./commands/claude-code-hook.js')).addClaudeCodeHook,
  dashboard: async () => (await import('./commands/dashboard.js')).addDashboard,
  'repair-session': async () => (await import('./commands/repair-session.js')).addRepairSession,
}

// Only the command that was named is loaded, which keeps its start fast. Help and any other word load all.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2])
const commands = await Promise.all((named.length > 0 ? named : Object.entries(COMMANDS)).map(([, load]) => load()))
if (!(await runProgram(commands))) await (await import('./usage.js')).showUsage(commands)
