import { GREP_MATCH } from '../classify.js'
import type { Json, JsonDocument } from '../json/parse.js'
import { minify } from '../json/value.js'
import type { Codec } from './codecs.js'
import { groupMatches } from './group-matches.js'
import { groupPaths } from './group-paths.js'
import { ungroupMatches, ungroupPaths } from './listings.js'
import { writeWithTables } from './table-writer.js'

/** A text in one of the forms that `CODECS` reads. A strategy can propose it as it is. */
export interface Encoded {
  readonly kind: Codec['kind']
  readonly codec: string
  readonly text: string
}

/** JSON or JSON Lines as tables where that helps, and without white space where it does not. */
export function encodeJson({ value, isLines }: JsonDocument): Encoded {
  const [family, written] = [isLines ? 'jsonl' : 'json', writeWithTables(value)]
  if (written.includes('\n')) return { kind: 'same-values', codec: `${family}-table/1`, text: written }
  const text = isLines ? (value as Json[]).map(line => minify(line)).join('\n') : written
  return { kind: 'same-values', codec: `${family}/1`, text }
}

const MATCHES = { codec: 'grep/1', group: groupMatches, ungroup: ungroupMatches }
const PATHS = { codec: 'paths/1', group: groupPaths, ungroup: ungroupPaths }

/** Matches under their files, or paths under their folders. Nothing if that changes nothing, or would not decode. */
export function encodeListing(text: string): Encoded | undefined {
  const lines = text.split('\n')
  const { codec, group, ungroup } = lines.some(line => GREP_MATCH.test(line)) ? MATCHES : PATHS
  const grouped = group(lines).join('\n')
  // A stray line that looks like a grouped one makes the form ambiguous. That is the input's doing, not a fault.
  return grouped !== text && ungroup(grouped) === text ? { kind: 'exact', codec, text: grouped } : undefined
}
