import assert from 'node:assert/strict'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { feedSink, toolStep } from 'density-guard/testing'
import sink from './sink.mjs'

const orders = Array.from({ length: 40 }, (_, id) => ({ id, item: `lamp ${id}`, paid: true }))
const history = [
  { role: 'user', content: 'List the orders.' },
  ...toolStep('orders', {}, JSON.stringify(orders, null, 2)),
]

test('a rewrite gets its line', async t => {
  const folder = await mkdtemp(join(tmpdir(), 'my-sink-'))
  t.after(() => rm(folder, { recursive: true }))
  const file = join(folder, 'lines.jsonl')
  await feedSink(sink, history, { options: { file } })
  assert.match(await readFile(file, 'utf8'), /"tool":"orders","strategy":"json-csv","saved":\d+/)
})
