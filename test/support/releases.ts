import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cli, ROOT } from './cli.js'
import { testGuard } from './guard.js'
import { CHAT_REPLY, startProxy } from './proxy.js'
import { scratch } from './scratch.js'
import { scriptedServer } from './server.js'

/** Each folder was written by the release that it is named after (scripts/record-release.mjs), and is never edited. */
export const RELEASES = readdirSync(`${ROOT}test/fixtures`)
  .filter(name => name.startsWith('release-'))
  .map(name => {
    const folder = join(ROOT, 'test/fixtures', name)
    return { name, folder, ...JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')) }
  })

const markersIn = value => JSON.stringify(value).match(/#density-\w+/g) ?? []

/** Each result that went out changed, beside its original. */
export const rewritesIn = ({ history, sent }) =>
  sent
    .filter(({ role }) => role === 'tool')
    .map(({ tool_call_id: id, content }) => [content, history.find(message => message.tool_call_id === id).content])
    .filter(([rewrite, original]) => rewrite !== original)

/** The store holds what the release left: the same ledgers, every marker, and the same bytes on a resend. */
export async function expectToOpenWhole({ erased, ledgers, requests, proxy }, store = 'files') {
  const env = { DENSITY_STORE: store }
  const { sessions } = JSON.parse(cli(['stats', '--json'], { env }).out)
  expect(Object.fromEntries(sessions.map(({ id, requests, saved }) => [id, { requests, net: saved.net }]))).toEqual(
    ledgers,
  )
  expect(cli(['export'], { env })).toMatchObject({ status: 0, err: `exported ${sessions.length} session(s)\n` })
  expect(cli(['recall', erased], { env }).err).toContain('was erased')

  // Under a policy that would decide nothing of the kind, so that only the store can give these bytes.
  const guard = await testGuard({ home: process.env.DENSITY_HOME, settings: { mode: 'shadow', store } })
  // A resend archives its originals again, so all recalls come first.
  for (const request of requests) {
    for (const marker of markersIn(request.sent))
      expect(await guard.session(request.session).recall({ marker })).toMatchObject({ isError: false })
    for (const [rewrite, original] of rewritesIn(request))
      expect(await guard.original(markersIn(rewrite)[0])).toBe(original)
  }
  for (const { session, history, sent } of requests) {
    const { messages } = await guard.session(session).prepare(history, { format: 'chat' })
    expect(JSON.stringify(messages, null, 1), session).toBe(JSON.stringify(sent, null, 1))
  }
  if (proxy) await expectProxyToResume(proxy, env)
}

async function expectProxyToResume({ key, session, anchors, body, sent }, env) {
  const upstream = await scriptedServer(() => CHAT_REPLY)
  const proxy = await startProxy(upstream.url, { env, cwd: scratch({ 'strategies.yml': 'mode: shadow' }) })
  const tools = await proxy.mcp(key)
  const { text } = await tools.anchor({ action: 'list' })
  for (const anchor of anchors) expect(text).toContain(anchor)
  for (const marker of markersIn(sent)) expect(await tools.recall({ marker })).toMatchObject({ isError: false })
  await proxy.raw('/v1/chat/completions', body, { authorization: `Bearer ${key}`, 'x-density-session': session })
  expect(upstream.received.map(({ raw }) => raw)).toEqual([sent])
}
