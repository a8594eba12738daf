import { InputError, messageOf } from '../../base/errors.js'
import type { Locale } from '../../base/locale.js'
import { MARKER_SOURCE } from '../../base/marker.js'
import { countLineFeeds } from '../../base/text.js'
import type { JsonDocument } from '../json/parse.js'
import { minify } from '../json/value.js'
import { CODECS, type Codec } from './codecs.js'

const HEADING = new RegExp(String.raw`${MARKER_SOURCE}\n\[([a-z-]+/\d+)(?: \+(\d+))?: [^\n]*\]\n`)

/**
 * The line that names the codec, and the encoded text. If wrapping follows, `+N` says how many of the last characters
 * are wrapping, so that the form can be found in the result without knowing the host.
 */
export function writeLosslessForm(name: string, codec: Codec, text: string, tail: string, locale: Locale): string {
  return `[${name}${tail && ` +${tail.length}`}: ${codec.legend(text, locale)}]\n${text}`
}

export interface LosslessForm {
  readonly head: string
  readonly decoded: string | JsonDocument
  readonly tail: string
}

export function readLosslessForm(text: string): LosslessForm {
  const heading = HEADING.exec(text)
  if (!heading) throw new InputError('this is not a lossless rewrite; the original of any other comes from `recall`')
  const [name, start] = [heading[1] as string, heading.index + heading[0].length]
  const codec = CODECS.get(name)
  if (!codec) throw new InputError(`the codec ${name} is unknown; a later release of density-guard may read it`)
  const end = text.length - Number(heading[2] ?? 0)
  try {
    if (end < start) throw new SyntaxError('its end is missing')
    return { head: text.slice(0, heading.index), decoded: codec.decode(text.slice(start, end)), tail: text.slice(end) }
  } catch (error) {
    const line = countLineFeeds(text, 0, start) + 1
    throw new InputError(`the ${name} text that starts on line ${line} is damaged: ${messageOf(error)}`)
  }
}

/**
 * Decodes a lossless rewrite from its text alone. JSON comes back minified, with the same values; a listing comes
 * back byte for byte. A host's wrapping stays around it.
 *
 * @throws {@link InputError} if the text is not a lossless rewrite.
 */
export function expand(text: string): string {
  const { head, decoded, tail } = readLosslessForm(text)
  if (typeof decoded === 'string') return head + decoded + tail
  const values = decoded.isLines && Array.isArray(decoded.value) ? decoded.value : [decoded.value]
  return head + values.map(value => minify(value)).join('\n') + tail
}
