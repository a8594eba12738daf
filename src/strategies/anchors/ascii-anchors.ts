import type { Candidate, Strategy } from '../../core/kit.js'
import { defineStrategy } from '../../core/kit.js'
import { phrasesIn } from './phrases.js'

/** Paths, key-value pairs, error codes and quoted strings. Alone they are no premise: a stray path tells nothing. */
export const asciiAnchors: Strategy = defineStrategy({
  name: 'ascii-anchors',
  phase: 'anchors',
  priority: 180,
  policy: 'strict',
  extract(input): Candidate[] {
    const isLongEnough = (anchor: string): boolean => anchor.length >= input.minAnchorLength
    return phrasesIn(input, [
      [
        /(?<![\w./-])[\w.~-]{0,60}(?:\/[\w.-]{1,60}){2,}|(?<![\w./-])[\w-]{1,60}\/[\w-]{1,60}\.[a-z]{1,4}\b/g,
        0.15,
        isLongEnough,
      ],
      [/\b[A-Za-z_][\w.]{1,40} ?= ?[\w.:/-]{1,60}/g, 0.4, isLongEnough],
      [/\b(?:E[A-Z]{4,12}|[A-Z]{1,10}_[A-Z_\d]{2,30}|[A-Z]{1,5}-?\d{3,5}|0x[\dA-Fa-f]{2,16})\b/g, 0.3, isLongEnough],
      [/["“`]([ -!#-_a-~]{2,80})["”`]/g, 0.25, isLongEnough],
    ])
  },
})
