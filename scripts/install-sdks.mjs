// Installs the SDKs of docs/library.md into .hosts/sdks, so that none of them is a dependency of the project.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

const dependencies = {
  '@ai-sdk/anthropic': '4.0.119',
  '@anthropic-ai/sdk': '1.25.0',
  '@langchain/anthropic': '1.6.6',
  '@langchain/core': '1.5.1',
  '@openai/agents': '0.20.0',
  ai: '7.1.5',
  langchain: '1.6.7',
  openai: '7.79.0',
  zod: '4.6.7',
}
const root = resolve('.hosts/sdks')
const [wanted, stamp] = [JSON.stringify({ private: true, dependencies }), `${root}/installed.json`]

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  mkdirSync(root, { recursive: true })
  writeFileSync(`${root}/package.json`, wanted)
  execSync('npm install --prefix . --no-audit --no-fund --ignore-scripts --engine-strict=false --loglevel=error', {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  })
  writeFileSync(stamp, wanted)
}
