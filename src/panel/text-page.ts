import { homedir } from 'node:os'
import { join } from 'node:path'
import { characterBoundary, countLineFeeds } from '../core/base/text.js'
import type { Policy } from '../core/contract/policy.js'
import type { Archived } from '../core/contract/services.js'
import type { TextPage } from './model.js'

const [PAGE_LINES, PAGE_CHARS] = [500, 50_000]

/** A page ends with a line, unless that line alone is too long for it. */
function pageEnd(text: string, from: number): number {
  const most = text.slice(from, characterBoundary(text, from + PAGE_CHARS))
  let end = 0
  for (let lines = 0; lines < PAGE_LINES; lines++) {
    const feed = most.indexOf('\n', end)
    if (feed === -1) return from + (end === 0 || from + most.length === text.length ? most.length : end)
    end = feed + 1
  }
  return from + end
}

export function textPage(id: string, held: Archived, wanted: number, policy: Policy): TextPage {
  const text = held.status === 'found' ? held.text : ''
  const starts = [0]
  for (let end = pageEnd(text, 0); end < text.length; end = pageEnd(text, end)) starts.push(end)
  const page = Math.min(wanted, starts.length)
  const { flags, needsPassword } = placeOf(policy)
  return {
    status: held.status,
    text: text.slice(starts[page - 1], starts[page]),
    firstLine: countLineFeeds(text, 0, starts[page - 1]) + 1,
    lines: countLineFeeds(text) + Number(text !== '' && !text.endsWith('\n')),
    ...{ page, pages: starts.length, needsPassword },
    // With its "#", a shell would take the marker for a comment.
    command:
      held.status === 'found'
        ? ['density-guard', 'recall', `density-${id}`, '--all', ...flags].map(quoted).join(' ')
        : null,
  }
}

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)

/** The flags that lead to this archive from a terminal that has none of the server's settings. */
function placeOf({ store, archiveDir }: Policy): { flags: string[]; needsPassword: boolean } {
  if (store === 'files') {
    const asYaml = /^[\w./-]+$/.test(archiveDir) ? archiveDir : JSON.stringify(archiveDir)
    const isUsual = archiveDir === join(homedir(), '.density', 'archive')
    return { flags: isUsual ? [] : ['--set', `archiveDir=${asYaml}`], needsPassword: false }
  }
  // A socket's URL has no host, and so does not parse. It is not shown, since a password could not be taken out.
  if (!URL.canParse(store)) return { flags: [], needsPassword: false }
  const url = new URL(store)
  const secrets = [...url.searchParams.keys()].filter(name => /password/i.test(name))
  const needsPassword = url.password !== '' || secrets.length > 0
  url.password = ''
  for (const name of secrets) url.searchParams.delete(name)
  return { flags: ['--store', url.href], needsPassword }
}
