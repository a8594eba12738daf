// Installs the real DeepSeek Harness for the tests, with the Node 24 that it needs, into .hosts/dsh.
// They stay out of the project's own dependencies, so that everything else still runs on the Node that started this.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'

const TOOLS = { private: true, dependencies: { node: '24.21.0', pnpm: '10.34.10' }, allowScripts: { node: true } }
// With newer cordis plugins this release installs, but does not boot.
const HOST = {
  private: true,
  dependencies: { '@deepseek-ai/dsh': '0.1.0-rc.8' },
  pnpm: {
    overrides: {
      '@deepseek-ai/cordis': '4.0.1',
      '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
      '@deepseek-ai/cordis-plugin-include': '1.0.6',
      '@deepseek-ai/cordis-plugin-loader': '1.0.2',
      '@deepseek-ai/cordis-plugin-timer': '1.1.3',
      '@deepseek-ai/cordis-plugin-group': '1.0.1',
    },
  },
}

const root = resolve('.hosts/dsh')
const wanted = JSON.stringify([TOOLS, HOST])
const stamp = `${root}/installed.json`

function install(folder, manifest, command) {
  mkdirSync(`${root}/${folder}`, { recursive: true })
  writeFileSync(`${root}/${folder}/package.json`, JSON.stringify(manifest, null, 2))
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_(registry|cache|userconfig))/i.test(name),
  )
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${root}/tools/node_modules/.bin${delimiter}${process.env.PATH}`,
  }
  execSync(command, { cwd: `${root}/${folder}`, env, stdio: ['ignore', process.stderr, process.stderr] })
}

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  install('tools', TOOLS, 'npm install --no-audit --no-fund')
  install('host', HOST, 'pnpm install --no-frozen-lockfile --reporter=silent')
  writeFileSync(stamp, wanted)
}
