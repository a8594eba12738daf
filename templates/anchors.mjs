import { defineStrategy } from 'density-guard'

// Marks what the user said about a ticket as a premise. The core quotes the sentence if a summary loses it.
export default defineStrategy({
  name: 'my-strategy',
  phase: 'anchors',
  priority: 100,
  options: {
    prefix: { type: 'string', default: 'OPS-', description: 'How the names of tickets start.' },
  },
  extract: ({ passages }, { options }) =>
    passages.flatMap(({ voice, sentences }, passage) =>
      sentences
        .filter(text => voice === 'user' && text.includes(options.prefix))
        .map(text => ({ passage, text, weight: 1.5 })),
    ),
})
