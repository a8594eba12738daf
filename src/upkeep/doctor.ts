import type { Assembly } from '../compose.js'
import { compose } from '../compose.js'
import { messageOf } from '../core/base/errors.js'
import type { Storage } from '../core/contract/storage.js'
import { packageFile } from '../files/package-root.js'
import { INSTALLERS } from '../hosts/installers.js'
import { bridgeTrial } from '../hosts/setup/bridge-trial.js'
import { type Finding, problem } from '../hosts/setup/finding.js'
import { isSampleSession, judge } from '../hosts/setup/sample.js'
import { openStorage } from '../storage.js'
import { checkSessions } from './check-sessions.js'
import { checkStorage } from './check-storage.js'
import { removeDerivedFiles } from './inventory.js'

const NO_HOST: Finding = {
  part: 'hosts',
  status: 'note',
  text: 'the plugin is installed in no host, for this user or this workspace',
  fix: `Run ${Object.keys(INSTALLERS)
    .map(name => `\`density-guard install ${name}\``)
    .join(' or ')}.`,
}

async function attempt(part: string, check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check()
  } catch (error) {
    return [problem(part, messageOf(error), 'Mend what it names, and check again.')]
  }
}

/** Checks this copy of the package, what is stored, and each host that has the plugin, for the working directory. */
export async function examine(): Promise<Finding[]> {
  const engine = await compose({}, { preset: 'recommended', lenient: true })
  const storage = await openStorage(engine.runtime.policy, engine.home)
  const stored = await attempt('storage', () => checkStorage(engine, storage))
  const own = await attempt('this copy', () =>
    judge(
      'this copy',
      bridgeTrial(packageFile('dist/bin/density-guard.js'), {}),
      'DENSITY_MODE, DENSITY_WRITE or strategies.yml',
    ),
  )
  const hosts: Finding[] = []
  for (const [name, load] of Object.entries(INSTALLERS)) hosts.push(...(await attempt(name, (await load()).check)))
  // A store that fails here has been named above.
  const sessions = await checkSessions(storage.store).catch(() => [])
  await removeSamples(engine, storage).catch(() => undefined)
  await storage.release()
  await engine.close()
  return [...own, ...stored, ...(hosts.length > 0 ? hosts : [NO_HOST]), ...sessions]
}

/** They would count in the ledger as savings. */
async function removeSamples(engine: Assembly, { store }: Storage): Promise<void> {
  for (const session of (await store.sessions()).filter(isSampleSession)) {
    removeDerivedFiles(engine, session)
    await store.remove(session)
  }
}
