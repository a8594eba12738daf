import { defineStrategy } from 'density-guard'

// \b knows no umlauts.
const words = list => new RegExp(`(?<!\\p{L})(?:${list})(?!\\p{L})`, 'iu')

const RULE = words(
  'muss|müssen|musst|darf|dürfen|darfst|niemals|nie|immer|höchstens|mindestens|spätestens|ausschließlich|verboten|keinesfalls|auf keinen Fall',
)
const DECISION = words('beschlossen|entschieden|vereinbart|festgelegt|ab jetzt|ab sofort')
const PASSING = words('vielleicht|eventuell|ich muss|gestern|danke')

// Rules and decisions in German, which the built-in extractors do not read.
export default defineStrategy({
  name: 'german-anchors',
  phase: 'anchors',
  priority: 100,
  extract: ({ passages }) =>
    passages.flatMap(({ voice, sentences }, passage) =>
      sentences
        .filter(text => voice !== 'assistant' && (RULE.test(text) || DECISION.test(text)))
        .filter(text => !text.endsWith('?') && !PASSING.test(text))
        .map(text => ({ passage, text, weight: /\d/.test(text) ? 2 : 1.5 })),
    ),
})
