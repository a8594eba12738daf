import type { Assembly } from '../compose.js'
import { wordsOf } from '../core/base/errors.js'
import type { Words } from '../core/base/locale.js'
import type { Finding } from '../hosts/setup/finding.js'

const PART: Words = { en: 'anchor list', zh: '锚点清单' }

/** Names the lists that cannot be read, and the encoding that was assumed for the others, where that matters. */
export async function checkAnchorLists({ runtime }: Assembly): Promise<Finding[]> {
  // With `anchorsFile`, both scopes are one file.
  const findings = new Map<string, Finding>()
  const add = (status: Finding['status'], text: Words): unknown => findings.set(text.en, { part: PART, status, text })
  for (const scope of ['default', 'workspace'] as const) {
    try {
      for (const { text, isGuess } of (await runtime.anchorList(scope).readings?.()) ?? [])
        add(isGuess ? 'warning' : 'ok', text)
    } catch (error) {
      add('problem', wordsOf(error))
    }
  }
  return [...findings.values()]
}
