import type { Assembly } from '../compose.js'
import { compose } from '../compose.js'
import { wordsOf } from '../core/base/errors.js'
import type { Locale, Words } from '../core/base/locale.js'
import type { Storage } from '../core/contract/storage.js'
import { packageFile } from '../files/package-root.js'
import { INSTALLERS } from '../hosts/installers.js'
import { bridgeTrial } from '../hosts/setup/bridge-trial.js'
import { type Finding, type Part, problem } from '../hosts/setup/finding.js'
import { isSampleSession, judge } from '../hosts/setup/sample.js'
import { openStorage } from '../storage.js'
import { checkAnchorLists } from './check-anchor-lists.js'
import { checkParentPolicy } from './check-parent-policy.js'
import { checkSessions } from './check-sessions.js'
import { checkStorage, STORAGE } from './check-storage.js'
import { inventoryOf, removeDerivedFiles } from './inventory.js'

const OWN: Words = { en: 'this copy', zh: '本程序' }
const INSTALLS = Object.keys(INSTALLERS).map(name => `\`density-guard install ${name}\``)
const NO_HOST: Finding = {
  part: { en: 'hosts', zh: '宿主' },
  status: 'note',
  text: {
    en: 'the plugin is installed in no host, for this user or this workspace',
    zh: '当前用户和当前工作区都没有在任何宿主中安装插件',
  },
  fix: { en: `Run ${INSTALLS.join(' or ')}.`, zh: `请运行其中之一：${INSTALLS.join('、')}。` },
}

async function attempt(part: Part, check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check()
  } catch (error) {
    return [
      problem(part, wordsOf(error), {
        en: 'Mend what it names, and check again.',
        zh: '请按上面的说明修正，再检查一次。',
      }),
    ]
  }
}

/** Checks this copy of the package, what is stored, and each host that has the plugin, for the working directory. */
export async function examine(locale: Locale): Promise<Finding[]> {
  const engine = await compose({}, { preset: 'recommended', lenient: true })
  const storage = await openStorage(engine.runtime.policy, engine.home)
  const stored = await attempt(STORAGE, () => checkStorage(engine, storage))
  const own = await attempt(OWN, () => judge(OWN, bridgeTrial(packageFile('dist/bin/density-guard.js'), locale)))
  const hosts: Finding[] = []
  for (const [name, load] of Object.entries(INSTALLERS))
    hosts.push(...(await attempt(name, async () => (await load()).check(locale))))
  stored.push(...(await checkAnchorLists(engine)))
  // A store that fails here has been named above.
  const sessions = await checkSessions(storage.store).catch(() => [])
  await removeSamples(engine, storage).catch(() => undefined)
  await storage.release()
  await engine.close()
  return [
    ...own,
    ...checkParentPolicy(process.cwd(), engine.home),
    ...stored,
    ...(hosts.length > 0 ? hosts : [NO_HOST]),
    ...sessions,
  ]
}

/** They would count in the ledger as savings. */
async function removeSamples(engine: Assembly, storage: Storage): Promise<void> {
  const { store, archive } = storage
  const sessions = await inventoryOf(storage)
  const texts = new Set(sessions.filter(({ id }) => isSampleSession(id)).flatMap(({ cites }) => [...cites]))
  for (const { id, cites } of sessions) if (!isSampleSession(id)) for (const text of cites) texts.delete(text)
  for (const text of await archive.list()) if (texts.has(text.id)) await archive.drop(text)
  for (const session of (await store.sessions()).filter(isSampleSession)) {
    removeDerivedFiles(engine, session)
    await store.remove(session)
  }
}
