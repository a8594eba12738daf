// Installs the real Claude Code for the tests into .hosts/claude-code. Its binary comes in a package for this platform.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

const root = resolve('.hosts/claude-code')
const wanted = JSON.stringify({ private: true, dependencies: { '@anthropic-ai/claude-code': '2.1.358' } })
const stamp = `${root}/installed.json`

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  mkdirSync(root, { recursive: true })
  writeFileSync(`${root}/package.json`, wanted)
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig))/i.test(name)),
  )
  const stdio = ['ignore', process.stderr, process.stderr]
  execSync('npm install --no-audit --no-fund --ignore-scripts', { cwd: root, env, stdio })
  // npm goes on without an optional package that it could not fetch.
  execSync(`node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude --version`, {
    cwd: root,
    env: { HOME: root },
    stdio,
  })
  writeFileSync(stamp, wanted)
}
