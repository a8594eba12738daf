import { join } from 'node:path'
import { encode } from '@toon-format/toon'
import { writeMarker } from '../dist/lib/core/base/marker.js'
import { examine, keyed } from '../dist/lib/core/entry/tool-result.js'
import { admit } from '../dist/lib/core/gate/gate.js'
import { jsonCsv } from '../dist/lib/strategies/json-csv.js'
import { median, printTable, timed } from './figures.mjs'
import { benchGuard, textsIn } from './setup.mjs'

const MARKER = writeMarker({ id: '1a2b3c4d', bytes: 1, locale: 'en', canRecall: true })

/** MB/s over all texts, for each contender, in rounds that take turns. Each round's texts differ, so no cache answers. */
async function race(texts, contenders, { warmUp, measured } = { warmUp: 1, measured: 3 }) {
  const rounds = contenders.map(() => [])
  for (let round = 0; round < warmUp + measured; round++) {
    for (const [nth, millisecondsFor] of contenders.entries()) {
      let ms = 0
      for (const text of texts) ms += await millisecondsFor(Buffer.from(text + '\n'.repeat(round)).toString())
      rounds[nth].push(ms)
    }
  }
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0)
  const [ours, theirs] = rounds.map(all => bytes / 1000 / median(all.slice(warmUp)))
  return [ours, theirs, ours / theirs]
}

function rewriteAndCheck(text) {
  const result = keyed({ text }, '')
  const document = result.document()
  const subject = examine(result, document, document.segments(), { locale: 'en' })
  return timed(() => {
    const proposal = jsonCsv.propose(subject.input, { options: {} })
    return proposal && admit(proposal, subject, MARKER)
  })
}

function toon(text) {
  const isLines = /^\{.*\}\n\{/.test(text)
  return timed(() =>
    encode(
      isLines
        ? text
            .trim()
            .split('\n')
            .map(line => JSON.parse(line))
        : JSON.parse(text),
    ),
  )
}

export async function run(corpus) {
  const [json, logs] = ['json', 'logs'].map(folder => textsIn(join(corpus, folder)))
  const [guard, headroom] = [await benchGuard('memory'), await import('./headroom.mjs')]
  const whole = [
    text => timed(() => guard.session().compress({ text })),
    async text => (await headroom.measure(text)).ms,
  ]
  printTable(
    'Throughput beside the peers',
    ['Work', 'Peer', 'Ours (MB/s)', 'Theirs', 'Ratio'],
    [
      [
        'JSON rewrite with its check',
        'TOON: parse and encode',
        ...(await race(json, [rewriteAndCheck, toon], { warmUp: 5, measured: 25 })),
      ],
      ['JSON, whole path in memory', `headroom-ai ${headroom.VERSION}`, ...(await race(json, whole))],
      ['Logs, whole path in memory', `headroom-ai ${headroom.VERSION}`, ...(await race(logs, whole))],
    ],
  )
}
