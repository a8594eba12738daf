import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { scratch } from './scratch.js'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = `${ROOT}dist/bin/density-guard.js`

/** Runs the built command, in an empty folder unless told otherwise. */
export function cli(args, { input = '', cwd = scratch(), env = {} } = {}) {
  const options = { input, cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 }
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options)
  return { status, bytes: stdout, out: stdout.toString(), err: stderr.toString() }
}
