// Installs DSH 0.1.5 and 0.2.1 for the tests. DeepSeek publishes them as Python wheels, each with one program inside.
// That program's web page cannot load its own plugins, so its files are also unpacked, to run on the Node of .hosts/dsh.
import { cpSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { unpackProgram } from './unpack-program.mjs'
import { virtualEnvironment } from './virtual-environment.mjs'

const WHEELS = { '0.1.5': '0.1.5rc1', '0.2.1': '0.2.1rc2' }
const PICKER = 'dsh-host-directory-picker'

for (const [version, wheel] of Object.entries(WHEELS)) {
  const root = virtualEnvironment(`dsh-${version}`, [`deepseek-harness-runtime-bin==${wheel}`])
  const [unpacked, draft] = [join(root, `unpacked-${wheel}`), join(root, 'unpacking')]
  if (existsSync(unpacked)) continue
  const [python] = readdirSync(join(root, 'lib'))
  const runtime = join(root, 'lib', python, 'site-packages/deepseek_harness_runtime/runtime')
  const program = readdirSync(runtime).find(name => /^deepseek-harness-sdk-runtime-\w+-\w+$/.test(name))
  rmSync(draft, { recursive: true, force: true })
  const entry = unpackProgram(join(runtime, program), draft).find(name => name.endsWith('/@deepseek-ai/dsh/lib/bin.js'))
  symlinkSync(`.${entry}`, join(draft, 'dsh.js'))
  // The web profile of 0.2.1 names this package, which its program holds only deep inside another.
  const packages = join(draft, entry, '../../..')
  const nested = join(packages, `dsh/node_modules/@deepseek-ai/${PICKER}-browse/node_modules/@deepseek-ai/${PICKER}`)
  if (existsSync(nested)) cpSync(nested, join(packages, PICKER), { recursive: true })
  renameSync(draft, unpacked)
}
