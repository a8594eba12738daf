import { appendFile } from 'node:fs/promises'
import { defineSink } from 'density-guard'

// Writes a line of JSON for each rewrite and prune. docs/reference.md in the package lists all events.
export default defineSink({
  name: 'my-sink',
  options: {
    file: { type: 'string', default: 'my-sink.jsonl', description: "The file, from the host's working folder." },
  },
  async write(session, events, { options }) {
    const lines = events
      .filter(({ type }) => type === 'result-rewritten' || type === 'history-edited')
      .map(({ tool, strategy, tokens, tokensAfter }) => ({ session, tool, strategy, saved: tokens - tokensAfter }))
    if (lines.length > 0) await appendFile(options.file, lines.map(line => `${JSON.stringify(line)}\n`).join(''))
  },
})
