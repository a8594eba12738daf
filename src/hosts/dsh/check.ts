import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { messageOf, unlessMissing } from '../../core/base/errors.js'
import { dshHome } from '../../files/paths.js'
import { runProgram } from '../../files/programs.js'
import type { Wire } from '../../formats/wire.js'
import { objectsIn } from '../../formats/wire.js'
import { bridgeTrial } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { judge } from '../setup/sample.js'
import { isInProfile } from './install.js'
import { settingsOf } from './settings.js'
import { PLUGIN_NAME, TESTED, USE_TESTED } from './versions.js'

/** The row of the copies that knew only DSH 0.1.0. */
const FIRST_ROW_NAME = `${PLUGIN_NAME}/dsh`

/** One check for each profile that has the plugin. */
export function checkDsh(): Finding[] {
  const profiles = unlessMissing(() => readdirSync(join(dshHome(), 'profiles'))) ?? []
  return profiles.filter(isInProfile).flatMap(checkProfile)
}

function checkProfile(profile: string): Finding[] {
  const [part, reinstall] = [`dsh (${profile})`, `Run \`density-guard install dsh --profile ${profile}\`.`]
  const bin = join(dshHome(), 'profiles', profile, 'node_modules', PLUGIN_NAME, 'dist', 'bin', 'density-guard.js')
  if (!existsSync(bin)) return [problem(part, "the plugin's files are missing from the profile", reinstall)]
  let row: Wire | undefined
  let version: string
  try {
    version = runProgram('dsh', ['--version'], 'pipe').trim()
    const merged = runProgram('dsh', ['--profile', profile, '--dump-config'], 'pipe')
    row = objectsIn(parse(merged, { logLevel: 'silent' })).find(({ id }) => id === PLUGIN_NAME)
  } catch (error) {
    return [problem(part, messageOf(error), `See that \`dsh --profile ${profile} --dump-config\` runs here.`)]
  }
  if (!row) return [problem(part, 'DSH does not mount the plugin', reinstall)]
  if (row.disabled === true)
    return [
      problem(part, 'the plugin is disabled', `Take "disabled" out of the row "${PLUGIN_NAME}" in cordis.patch.yml.`),
    ]
  if (row.name === FIRST_ROW_NAME && TESTED.get(version) !== 0)
    return [
      problem(part, `the installed copy is too old for DSH ${version}: it has no pruning and no panel`, reinstall),
    ]
  try {
    const switches = `the row "${PLUGIN_NAME}" in cordis.patch.yml, DENSITY_MODE, DENSITY_WRITE or strategies.yml`
    const findings = judge(part, bridgeTrial(bin, settingsOf(row.config)), switches)
    return TESTED.has(version)
      ? findings
      : [...findings.filter(({ status }) => status !== 'ok'), untested(part, version)]
  } catch (error) {
    return [problem(part, messageOf(error), reinstall)]
  }
}

/** The sample goes through no agent, so it says nothing of how an unknown DSH treats the plugin. */
function untested(part: string, version: string): Finding {
  const text = `DSH ${version} was never tested with this copy: tools, pruning or the panel may be missing there`
  return { part, status: 'warning', text, fix: USE_TESTED }
}
