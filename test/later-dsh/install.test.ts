import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/cli.js'
import { toolResults } from '../support/dsh-model.js'
import { bash, realDsh } from '../support/dsh-process.js'
import { scratch } from '../support/scratch.js'
import { gitSnapshot } from '../support/snapshot.js'
import { recordsJson } from '../support/texts.js'

const current = options => realDsh({ version: '0.2.1', files: { 'logs/parts.json': recordsJson() }, ...options })

async function expectToRewrite(dsh) {
  dsh.script = [bash('cat logs/parts.json')]
  await dsh.run('--profile', 'headless', 'Look.')
  expect(toolResults(dsh.requests.at(-1))).toEqual([expect.stringContaining('table of 30 rows')])
}

test('DSH installs the plugin from a git URL, by the command in the docs', async () => {
  const [dsh, { url, commit }] = [await current(), gitSnapshot()]
  const [command] = /^dsh plugin .*--allow-build.*$/m.exec(readFileSync(`${ROOT}docs/dsh.md`, 'utf8'))
  await dsh.shell(command.replace('--profile web', '--profile headless'), { SPEC: `${url}#${commit}` })
  await expectToRewrite(dsh)
})

test('an install that fails leaves the old copy at work', async () => {
  const dsh = await current()
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  const manifest = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'))
  const dependencies = { missing: `file:${join(scratch(), 'missing')}` }
  const broken = scratch({ 'package.json': JSON.stringify({ ...manifest, dependencies }) })
  cpSync(`${ROOT}dist/bin`, join(broken, 'dist/bin'), { recursive: true })
  await expect(
    dsh.node(join(broken, 'dist/bin/density-guard.js'), 'install', 'dsh', '--profile', 'headless'),
  ).rejects.toMatchObject({ stderr: expect.stringMatching(/missing.*dsh plugin failed/s) })
  await expectToRewrite(dsh)
})

test('doctor warns of a DSH that was never tested, and names a copy that is too old for this one', async () => {
  const dsh = await current()
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  // The real program, but for the version that it gives and the row that it shows.
  const [path, folder] = [dsh.env.PATH, scratch()]
  const doctorWith = script => {
    writeFileSync(join(folder, 'dsh'), `#!/bin/sh\nPATH=$REAL_PATH\n${script}\n`, { mode: 0o755 })
    Object.assign(dsh.env, { PATH: `${folder}${delimiter}${path}`, REAL_PATH: path })
    return dsh.guard('doctor')
  }
  const { stdout } = await doctorWith('if [ "$1" = --version ]; then echo 0.3.0; else dsh "$@"; fi')
  expect(stdout.match(/^\w+ +dsh .*\n.*/gm)).toEqual([
    expect.stringMatching(/^warning dsh \(headless\): DSH 0.3.0 was never tested.*\n.*0.2.1-rc.2/),
  ])
  await expect(doctorWith(`dsh "$@" | sed 's|name: density-guard$|&/dsh|'`)).rejects.toMatchObject({
    stdout: expect.stringMatching(/PROBLEM dsh \(headless\): the installed copy is too old for DSH 0.2.1-rc.2/),
  })
})
