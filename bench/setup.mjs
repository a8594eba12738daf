import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createGuard } from '../dist/lib/index.js'

export const BIN = join(import.meta.dirname, '../dist/bin/density-guard.js')

const root = mkdtempSync(join(tmpdir(), 'density-bench-'))
process.on('exit', () => rmSync(root, { recursive: true, force: true }))

export const scratch = () => mkdtempSync(join(root, 'run-'))

/** Any failure ends the benchmark, since a result that passes through after one is fast for the wrong reason. */
export async function benchGuard(storage, settings = {}, services = {}) {
  const guard = await createGuard({
    configFile: false,
    home: scratch(),
    storage,
    services,
    settings: { extends: 'recommended', ...settings },
  })
  guard.on('failure', ({ part, message }) => {
    console.error(part, message)
    process.exit(1)
  })
  return guard
}

export const textsIn = folder => readdirSync(folder).map(name => readFileSync(join(folder, name), 'utf8'))
