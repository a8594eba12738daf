import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compress, markerIn } from './guard.js'
import { isStub, output, step, user } from './sessions.js'
import { prose, recordsJson, serviceLog, times } from './texts.js'

const inHome = (name, text) => writeFileSync(join(process.env.DENSITY_HOME, name), text)
const setPolicy = (lines = '') => inHome('strategies.yml', `extends: recommended\nlocale: en\n${lines}`)

/** A history in Chat Completions shape, in which the tool `emit` returned each of `outputs`. */
export const historyOf = outputs => [
  user('Go.'),
  ...outputs.flatMap((text, nth) => step('emit', { command: `job ${nth}` }, text, `c${nth}`)),
]

/**
 * What every host promises, under the policy file of the home folder. `start` gives a host with one session, whose
 * `run(outputs)` has the tool `emit` return each in turn, and resolves with the results in the request after the last.
 */
export function hostContract(start) {
  const run = async (policy, outputs) => {
    setPolicy(policy)
    return (await start()).run(outputs)
  }

  test('a result reaches the model as the library would rewrite it, and a small one as it is', async () => {
    const rewrites = await Promise.all([serviceLog(), recordsJson()].map(text => compress(text, { locale: 'en' })))
    expect(rewrites.map(({ decision }) => decision.kind)).toEqual(['excerpt', 'same-values'])
    expect(await run('', [serviceLog(), 'ok', recordsJson()])).toEqual([rewrites[0].text, 'ok', rewrites[1].text])
  })

  test('a result that is in sight already becomes a pointer', async () => {
    expect(await run('', [prose(), prose()])).toEqual([prose(), expect.stringContaining('identical to the result')])
  })

  test('old results become stubs, and the newest five stay whole', async () => {
    const outputs = times(8, nth => output(`job${nth}`))
    const sent = await run('prices: none', outputs)
    expect([sent.slice(0, 3).map(isStub), sent.slice(3)]).toEqual([[true, true, true], outputs.slice(3)])
  })

  test.each(['mode: shadow', 'protectedTools: [emit]', 'rules: [{ tools: [emit], archive: false }]'])(
    'under "%s" every result stays as it is',
    async line => {
      const outputs = [serviceLog(), ...times(7, nth => output(`job${nth}`))]
      expect(await run(`prices: none\n${line}`, outputs)).toEqual(outputs)
    },
  )

  test("a user's strategy runs, and one that throws costs nothing", async () => {
    inHome(
      'mine.mjs',
      `export const broken = { name: 'broken', phase: 'entry', priority: 999, propose() { throw new Error('no') } }
       export const first = { name: 'first', phase: 'entry', priority: 998, propose: () => ({ kind: 'excerpt', keep: [0] }) }`,
    )
    const [sent] = await run('strategies: { broken: { module: ./mine.mjs }, first: { module: ./mine.mjs } }', [
      output('job'),
    ])
    expect(sent.split('\n').slice(2)).toEqual([output('job', 1), '[… 2-80]'])
  })
}

/** What a host that stores promises too. It also has `recall(args)`, and `restart()`, which resolves with the same session in a new process. */
export function storingHostContract(start) {
  hostContract(start)

  test('a marker recalls its original, also after a restart, and one that was not handed out is refused', async () => {
    setPolicy()
    const host = await start()
    const marker = markerIn((await host.run([serviceLog()]))[0])
    const again = await host.restart()
    expect(await again.recall({ marker, lines: '78' })).toContain(`\n78:${serviceLog().split('\n')[77]}\n`)
    expect(await again.recall({ marker: '#density-00000000' })).toMatch(/was not handed out|has no #density/)
  })

  test('a search of "all" finds what was rewritten or pruned before a restart, with the lines that recall it', async () => {
    setPolicy('prices: none')
    const host = await start()
    await host.run([
      serviceLog(120, { 77: 'INFO 仓库 restocked' }),
      `${output('old')}\nThe 仓库 is shut.`,
      ...times(6, nth => output(`job${nth}`)),
    ])
    const again = await host.restart()
    const hits = [
      ...(await again.recall({ marker: 'all', query: '仓库' })).matchAll(/^(#\S+) lines=(\d+) \(emit\): (.*)/gm),
    ]
    expect(hits.map(([, , lines]) => lines).sort()).toEqual(['78', '81'])
    for (const [, marker, lines, text] of hits)
      expect(await again.recall({ marker, lines })).toContain(`\n${lines}:${text}\n`)
  })

  test('a decision keeps its bytes over a restart and a change of policy', async () => {
    setPolicy()
    const host = await start()
    const [first] = await host.run([serviceLog()])
    setPolicy('mode: shadow')
    expect(first).toContain('[统计]')
    expect(await (await host.restart()).run([recordsJson()])).toEqual([first, recordsJson()])
  })

  test('when nothing can be archived, the model gets the original', async () => {
    inHome('file', '')
    setPolicy('archiveDir: file/archive')
    expect(await (await start()).run([serviceLog()])).toEqual([serviceLog()])
  })
}
