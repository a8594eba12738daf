import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, parseDocument } from 'yaml'
import { syntaxError } from '../../config/yaml-errors.js'
import { unlessMissing, wordsOf } from '../../core/base/errors.js'
import type { Locale } from '../../core/base/locale.js'
import { dshHome } from '../../files/paths.js'
import { runProgram } from '../../files/programs.js'
import type { Wire } from '../../formats/wire.js'
import { objectsIn } from '../../formats/wire.js'
import { bridgeTrial } from '../setup/bridge-trial.js'
import { type Finding, problem } from '../setup/finding.js'
import { DISABLED, pleaseRun } from '../setup/phrases.js'
import { judge, SWITCHES } from '../setup/sample.js'
import { isInProfile } from './install.js'
import { settingsOf } from './settings.js'
import { PLUGIN_NAME, TESTED, USE_TESTED } from './versions.js'

/** The row of the copies that knew only DSH 0.1.0. */
const FIRST_ROW_NAME = `${PLUGIN_NAME}/dsh`

/** One check for each profile that has the plugin. */
export function checkDsh(locale: Locale): Finding[] {
  const profiles = unlessMissing(() => readdirSync(join(dshHome(), 'profiles'))) ?? []
  return profiles.filter(isInProfile).flatMap(profile => checkProfile(profile, locale))
}

function checkProfile(profile: string, locale: Locale): Finding[] {
  const [part, reinstall] = [`dsh (${profile})`, pleaseRun(`density-guard install dsh --profile ${profile}`)]
  const bin = join(dshHome(), 'profiles', profile, 'node_modules', PLUGIN_NAME, 'dist', 'bin', 'density-guard.js')
  if (!existsSync(bin))
    return [
      problem(
        part,
        { en: "the plugin's files are missing from the profile", zh: '这个 profile 里缺少插件的文件' },
        reinstall,
      ),
    ]
  const broken = [dshHome(), join(dshHome(), 'profiles', profile)].flatMap(folder => checkPatch(part, folder))
  if (broken.length > 0) return broken
  let row: Wire | undefined
  let version: string
  try {
    version = runProgram('dsh', ['--version'], 'pipe').trim()
    const merged = runProgram('dsh', ['--profile', profile, '--dump-config'], 'pipe')
    row = objectsIn(parse(merged, { logLevel: 'silent' })).find(({ id }) => id === PLUGIN_NAME)
  } catch (error) {
    return [
      problem(part, wordsOf(error), {
        en: `See that \`dsh --profile ${profile} --dump-config\` runs here.`,
        zh: `请确认 \`dsh --profile ${profile} --dump-config\` 能在这里运行。`,
      }),
    ]
  }
  if (!row) return [problem(part, { en: 'DSH does not mount the plugin', zh: 'DSH 没有挂载插件' }, reinstall)]
  if (row.disabled === true)
    return [
      problem(part, DISABLED, {
        en: `Take "disabled" out of the row "${PLUGIN_NAME}" in cordis.patch.yml.`,
        zh: `请从 cordis.patch.yml 的 "${PLUGIN_NAME}" 条目中去掉 "disabled"。`,
      }),
    ]
  if (row.name === FIRST_ROW_NAME && TESTED.get(version) !== 0)
    return [
      problem(
        part,
        {
          en: `the installed copy is too old for DSH ${version}: it has no pruning and no panel`,
          zh: `已安装的副本对 DSH ${version} 来说太旧：没有裁剪，也没有面板`,
        },
        reinstall,
      ),
    ]
  try {
    const switches = {
      en: `the row "${PLUGIN_NAME}" in cordis.patch.yml, ${SWITCHES.en}`,
      zh: `cordis.patch.yml 的 "${PLUGIN_NAME}" 条目、${SWITCHES.zh}`,
    }
    const findings = judge(part, bridgeTrial(bin, locale, settingsOf(row.config)), switches)
    return TESTED.has(version)
      ? findings
      : [...findings.filter(({ status }) => status !== 'ok'), untested(part, version)]
  } catch (error) {
    return [problem(part, wordsOf(error), reinstall)]
  }
}

/** DSH itself answers a syntax error with a stack. */
function checkPatch(part: string, folder: string): Finding[] {
  const path = join(folder, 'cordis.patch.yml')
  const [error] = parseDocument(unlessMissing(() => readFileSync(path, 'utf8')) ?? '').errors
  if (!error) return []
  const [place, { en, zh }] = [`${path}:${error.linePos?.[0].line}`, syntaxError(error)]
  return [
    problem(
      part,
      { en: `${place}: ${en.replace(/ at line \d.*/s, '')}`, zh: `${place}: ${zh}` },
      {
        en: 'DSH does not start until that is mended. If the file still has its "[]" beside your entry, remove it.',
        zh: '修正之前 DSH 无法启动。如果文件里除了你的条目还留着原来的 "[]"，请删掉它。',
      },
    ),
  ]
}

/** The sample goes through no agent, so it says nothing of how an unknown DSH treats the plugin. */
function untested(part: string, version: string): Finding {
  const text = {
    en: `DSH ${version} was never tested with this copy: tools, pruning or the panel may be missing there`,
    zh: `本程序未在 DSH ${version} 上测试过：工具、裁剪或面板可能用不了`,
  }
  return { part, status: 'warning', text, fix: USE_TESTED }
}
