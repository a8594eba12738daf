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
import { PLUGIN_NAME } from './versions.js'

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
  try {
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
  try {
    const switches = `the row "${PLUGIN_NAME}" in cordis.patch.yml, DENSITY_MODE, DENSITY_WRITE or strategies.yml`
    return judge(part, bridgeTrial(bin, settingsOf(row.config)), switches)
  } catch (error) {
    return [problem(part, messageOf(error), reinstall)]
  }
}
