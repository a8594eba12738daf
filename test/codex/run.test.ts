import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { codex, isCompaction, isSubagent, otherProvider, ownProvider } from '../support/codex.js'
import { call, lastOutput, markerIn, messagesOf, outputsOf, script, shell } from '../support/responses-model.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { recordsJson, serviceLog } from '../support/texts.js'

const FAILURE = 'ERROR payment gateway timed out at https://pay.example/v1/charge'
const LOG = serviceLog(400, { 150: FAILURE })
const FILES = { 'service.log': LOG, 'parts.json': recordsJson() }
const LEFT_OUT = 'served /items/77 '
const OVER_THE_WINDOW = 1_000_000

const readLog = shell('cat service.log')
const ours = (name, args) => call('mcp__density_run', name, args)
const recall = text => ours('density_recall', { marker: markerIn(text), pattern: LEFT_OUT })
const ledgers = () => JSON.parse(cli(['stats', '--json']).out).sessions.filter(({ requests }) => requests > 0)
const sizeOf = value => JSON.stringify(value).length

test('with no policy file, a log is rewritten for the default model, which recalls it without being asked', async () => {
  const host = await codex(FILES)
  const { requests, out, said } = await host.run(
    ['Why did it fail?'],
    [readLog, request => recall(lastOutput(request))],
  )
  const [first, second, third] = requests
  expect(first.body).toMatchObject({ model: 'gpt-6.3-astra' })
  expect(first.headers.authorization).toBe('Bearer dummy')
  expect(first.body.input[0].tools.at(-1).tools.map(({ name }) => name)).toEqual(['density_recall', 'premise_anchor'])

  const [[status, record]] = outputsOf(second)
  expect(status).toMatch(/^Script completed\n/)
  expect(JSON.parse(record)).toMatchObject({ exit_code: 0, output: expect.stringContaining(FAILURE) })
  expect(record).not.toContain(LEFT_OUT)
  expect(record.length).toBeLessThan(LOG.length / 10)
  expect(lastOutput(third)).toContain(LEFT_OUT)

  expect(out).toBe('Done.\n')
  const [{ saved }] = JSON.parse(cli(['stats', first.headers['session-id'], '--json']).out).sessions
  expect(saved).toMatchObject({ entryCount: 1, recallCalls: 1 })
  // A request that only a recall made necessary counts against us in full.
  expect(said).toContain(`cost about ${-saved.net} more input tokens`)
})

test('each command of a script is rewritten by itself, and a file that it prints stays as it is', async () => {
  const host = await codex(FILES)
  const { last } = await host.run(
    ['Look around.'],
    [
      script(`const cmds = ['cat service.log; exit 3', 'node -p "require(\\'./parts.json\\')" | wc -l']
        text(await Promise.allSettled(cmds.map(cmd => tools.exec_command({ cmd }))))`),
      script(`text((await tools.exec_command({ cmd: 'cat parts.json' })).output)`),
      script(`const { output } = await tools.exec_command({ cmd: "node -p 'JSON.stringify(require(\\"./parts.json\\"))'" })
        text('The parts:'); text(output)`),
    ],
  )
  const [[, settled], [, file], [, label, table]] = outputsOf(last)
  const [log, count] = JSON.parse(settled).map(({ value }) => value)
  expect(log).toMatchObject({ exit_code: 3, output: expect.stringContaining('#density-') })
  expect(log.output).not.toContain(LEFT_OUT)
  expect(count.exit_code).toBe(0)
  expect(file).toBe(FILES['parts.json'])
  expect(label).toBe('The parts:')
  expect(JSON.parse(cli(['expand'], { input: table }).out)).toEqual(JSON.parse(FILES['parts.json']))
})

test("a subagent gets its parent's history in the same bytes, and its own results rewritten and recalled", async () => {
  const host = await codex({ ...FILES, 'worker.log': serviceLog(300) })
  const { requests } = await host.run(
    ['Have a subagent look.'],
    [
      readLog,
      call('collaboration', 'spawn_agent', { task_name: 'worker', message: 'Read the worker log.' }),
      call('collaboration', 'wait_agent', { timeout_ms: 300_000 }),
    ],
    { subagent: [shell('cat worker.log'), request => recall(lastOutput(request))] },
  )
  const [first, second, third] = requests.filter(isSubagent)
  // The subagent's log repeats its parent's steps, which were no requests of its own.
  expect(JSON.parse(cli(['replay', ...host.transcripts(), '--json']).out).total.requests).toBe(requests.length)
  expect(outputsOf(first)[0]).toEqual(outputsOf(requests[1])[0])
  expect(lastOutput(second)).not.toContain(LEFT_OUT)
  expect(lastOutput(third)).toContain(LEFT_OUT)
  expect(ledgers().map(({ saved, compactions }) => [saved.entryCount, compactions])).toEqual([
    [1, 0],
    [1, 0],
  ])
})

test.each([
  ['its own provider', ownProvider, [], shell, { type: 'compaction', encrypted_content: 'sealed' }],
  ['another provider', otherProvider, [], shell, undefined],
  [
    'a model that sends no tools with it',
    otherProvider,
    ['-m', 'gpt-5.5'],
    cmd => call(undefined, 'exec_command', { cmd }),
    undefined,
  ],
])(
  'a compaction with %s gets the rewrites of the request before it, and is guarded',
  async (_, provider, flags, run, summary) => {
    const host = await codex(FILES, { provider })
    const rule = 'Never restart the payment gateway'
    const { requests } = await host.run(
      [...flags, 'Why did it fail?'],
      [
        run('cat service.log'),
        ours('premise_anchor', { action: 'add', content: rule }),
        { ...run('true'), tokens: OVER_THE_WINDOW },
      ],
      { summary },
    )
    const at = requests.findIndex(isCompaction)
    const [before, compaction, after] = requests.slice(at - 1)
    const { input } = before.body
    expect(outputsOf(before)[0].join()).not.toContain(LEFT_OUT)
    expect(compaction.body.input.slice(0, input.length)).toEqual(input)
    // All that it adds are the last call, its result, and Codex's request for a summary.
    expect(compaction.body.input).toHaveLength(input.length + 3)
    expect(sizeOf(compaction.body.input.slice(input.length))).toBeLessThan(2000)
    expect(outputsOf(after)).toEqual([])
    expect(messagesOf(after).at(-1)).toContain(rule)
    expect(messagesOf(after).join()).not.toContain('CONTEXT CHECKPOINT')
    expect(ledgers()).toMatchObject([{ compactions: 1, failures: 0 }])
  },
)

test('a resumed session goes out in the same bytes, recalls what the last run rewrote, and opens without us', async () => {
  const host = await codex(FILES)
  const first = await host.run(['Why did it fail?'], [readLog])
  const second = await host.run(['resume', '--last', 'And item 77?'], [recall(lastOutput(first.last))])
  const { input } = first.last.body
  expect(second.requests[0].body.input.slice(0, input.length)).toEqual(input)
  expect(lastOutput(second.last)).toContain(LEFT_OUT)
  expect(second.said).toContain('requests 2, rewrites 0, prunes 0, recalls 1')

  const plain = await host.run(['resume', '--last', 'Go on.'], [], { ours: null })
  expect(JSON.parse(outputsOf(plain.last)[0][1]).output).toBe(LOG)
})

test('a session that began without us gets the recall tool and rewrites when it is resumed with us', async () => {
  const host = await codex(FILES)
  await host.run(['Hello.'], [], { ours: null })
  const { requests, last } = await host.run(
    ['resume', '--last', 'Why?'],
    [readLog, request => recall(lastOutput(request))],
  )
  expect(lastOutput(requests[1])).not.toContain(LEFT_OUT)
  expect(lastOutput(last)).toContain(LEFT_OUT)
})

test("the user's files are left as they were, and a profile's provider is heeded", async () => {
  const host = await codex(FILES, { provider: () => '' })
  const profile = join(host.home, '.codex/work.config.toml')
  writeFileSync(profile, otherProvider(`${host.model.url}/work`))
  const contents = paths => paths.map(path => [path, readFileSync(path, 'utf8')])
  const settings = () => filesBelow(host.home).filter(path => /\/\.codex\/[^/]+\.(?:toml|json)$/.test(path))
  const before = contents([...settings(), ...filesBelow(host.workspace)])
  const { last } = await host.run(['--profile', 'work', 'Why did it fail?'], [readLog])
  expect(last.path).toBe('/work/v1/responses')
  expect(lastOutput(last)).toContain('#density-')
  expect(contents([...settings(), ...filesBelow(host.workspace)])).toEqual(before)
  expect(readFileSync(host.transcripts()[0], 'utf8')).not.toContain(markerIn(lastOutput(last)))
})

test('a ChatGPT login goes to its own backend, and is rewritten although Codex would compress it', async () => {
  const encoded = part => Buffer.from(JSON.stringify(part)).toString('base64url')
  const claims = { exp: 4e9, 'https://api.openai.com/auth': { chatgpt_plan_type: 'pro', chatgpt_account_id: 'a1' } }
  const token = `${encoded({ alg: 'none' })}.${encoded(claims)}.x`
  const tokens = { id_token: token, access_token: token, refresh_token: 'r', account_id: 'a1' }
  const host = await codex(FILES, {
    provider: url => `chatgpt_base_url = "${url}/backend-api/"\n`,
    homeFiles: { '.codex/auth.json': JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: new Date() }) },
    env: { CODEX_API_KEY: undefined },
  })
  const { last } = await host.run(['Why did it fail?'], [readLog, request => recall(lastOutput(request))])
  expect(last).toMatchObject({ path: '/backend-api/codex/responses', headers: { authorization: `Bearer ${token}` } })
  expect(lastOutput(last)).toContain(LEFT_OUT)
})

test('when we cannot store anything, Codex goes on with the originals, and the last lines say why', async () => {
  const host = await codex(FILES, { env: { DENSITY_HOME: join(scratch({ taken: '' }), 'taken') } })
  const { last, out, err, said } = await host.run(['Why did it fail?'], [readLog])
  expect(JSON.parse(outputsOf(last)[0][1]).output).toBe(LOG)
  expect(out).toBe('Done.\n')
  expect(err).toMatch(/^density-guard: storage failed: .*taken/m)
  expect(said).toMatch(/no figures for this run.*density-guard doctor/)
})

test.each(['SIGINT', 'SIGTERM'])('%s ends a run as it ends Codex alone', async signal => {
  const host = await codex(FILES)
  const interrupted = async flags => {
    const hang = () => {
      started.child.kill(signal)
      return new Promise(() => undefined)
    }
    const started = host.start(['Why did it fail?'], [readLog, hang], { ours: flags })
    return started.ended
  }
  const [alone, through] = [await interrupted(null), await interrupted([])]
  expect(alone.status).not.toBe(0)
  expect([through.status, through.signal]).toEqual([alone.status, alone.signal])
  expect(through.said).toContain('rewrites 1')
})
