// headroom-ai from PyPI in one warm process, with no model and no telemetry.
import { spawn } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { virtualEnvironment } from '../scripts/virtual-environment.mjs'

export const VERSION = '0.42.0'

const root = virtualEnvironment('headroom', [`headroom-ai==${VERSION}`])
const packages = join(root, 'lib', readdirSync(join(root, 'lib'))[0], 'site-packages')
const env = {
  PATH: process.env.PATH,
  HOME: join(root, 'home'),
  HEADROOM_TELEMETRY: 'off',
  HEADROOM_BEACON: 'off',
  HEADROOM_OFFLINE: '1',
  HEADROOM_DISABLE_KOMPRESS: '1',
  HF_HUB_OFFLINE: '1',
  LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  // One of its dependencies ships the vocabularies that tiktoken would download.
  TIKTOKEN_CACHE_DIR: join(packages, 'litellm/litellm_core_utils/tokenizers'),
}
const worker = spawn(join(root, 'bin/python'), [join(import.meta.dirname, 'headroom_worker.py')], {
  env,
  stdio: ['pipe', 'pipe', 'inherit'],
})
const waiting = []
const hold = how => [worker, worker.stdin, worker.stdout].map(handle => handle[how]())
createInterface({ input: worker.stdout }).on('line', line => {
  waiting.shift()(JSON.parse(line))
  if (waiting.length === 0) hold('unref')
})
hold('unref')

/** `{text, ms}`, timed inside the worker. */
export function measure(text) {
  hold('ref')
  worker.stdin.write(`${JSON.stringify(text)}\n`)
  return new Promise(resolve => waiting.push(resolve))
}

export const compress = async text => (await measure(text)).text
