import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { realAgent, WINDOW } from './agent-process.js'
import { plainTexts, stubsIn, toolNames, toolResults } from './dsh-model.js'
import { markerIn } from './guard.js'
import { COMMANDS, liveAndReplayed, WORKSPACE } from './promised.js'
import { filesBelow, storedEvents, storedRequests } from './scratch.js'
import { output } from './sessions.js'
import { serviceLog, times } from './texts.js'

export const setPolicy = lines => writeFileSync(join(process.env.DENSITY_HOME, 'strategies.yml'), lines)
export const eventsOf = wanted => storedEvents().filter(({ type }) => type === wanted)
export const noticesIn = request => plainTexts(request).filter(text => text.includes('⚠️ Premise'))
export const RULE = 'The staging database must stay on port 5433.'

const jobs = count => times(count, nth => output(`job${nth}`))

/** What the plugins of pi and OpenCode promise beyond the host contract. `own` is what differs between the agents. */
export function agentPromises(name, own) {
  test('with no settings a log is shortened, recalled and counted, and the stored session replays', async () => {
    const agent = await realAgent(name, { files: { 'service.log': serviceLog() } })
    const recall = request => ['density_recall', { marker: markerIn(toolResults(request)[0]), lines: '78' }]
    const { request, stderr } = await agent.say('Check the log.', [['bash', { command: 'cat service.log' }], recall])
    expect(toolResults(request)).toEqual([
      expect.stringContaining('[统计] 120 lines'),
      expect.stringContaining(`78:${serviceLog().split('\n')[77]}`),
    ])
    expect(stderr).not.toContain('density-guard')
    expect(request.tools.find(tool => tool.name === 'density_recall').input_schema.required).toEqual(['marker'])
    expect(eventsOf('session-named').map(({ origin }) => origin)).toEqual([
      { host: name, folder: agent.cwd, name: expect.any(String) },
    ])
    const route = { provider: 'mock', model: 'm', contextWindow: WINDOW, trigger: own.trigger }
    expect(storedRequests().map(sent => sent.route)).toEqual([route, route, route])
    expect(eventsOf('usage-reported').map(({ input }) => input)).toEqual(
      agent.model.requests.map(body => Math.ceil(JSON.stringify(body).length / 4)),
    )

    const file = await agent.transcript()
    expect(readFileSync(file, 'utf8')).toContain(JSON.stringify(serviceLog()).slice(1, -1))
    const { sessions, total } = JSON.parse(agent.ours('replay', file, '--json').out)
    expect([sessions[0].format, sessions[0].skippedLines, total.requests]).toEqual([name, 0, 3])
    expect(total.tokensSaved).toBeGreaterThan(30)
  })

  test('a replay promises what the agent gets, within two points', async () => {
    const script = COMMANDS.map(command => ['bash', { command }])
    const [guarded, plain] = [await realAgent(name, { files: WORKSPACE }), await realAgent(name, { files: WORKSPACE })]
    plain.ours('uninstall', name)
    for (const agent of [guarded, plain]) await agent.say('Run the reports.', script)
    const sentBy = ({ model }) => model.requests.map(body => (own.storesPrompt ? body : { ...body, system: [] }))
    const { live, replayed } = liveAndReplayed(sentBy(guarded), sentBy(plain), await plain.transcript())
    expect(live).toBeGreaterThan(10)
    expect(Math.abs(live - replayed)).toBeLessThan(2)
  })

  test('through Chat Completions, the log of a failed command is shortened and keeps its end', async () => {
    const agent = await realAgent(name, { files: { 'service.log': serviceLog() }, api: 'chat' })
    const { request } = await agent.say('Go.', [['bash', { command: 'cat service.log; exit 3' }]])
    expect(toolResults(request)[0]).toMatch(/\[统计\] 120 lines/)
    expect(toolResults(request)[0]).toMatch(own.endOfFailure)
  })

  test('a long argument becomes a stub, and a call that would write that stub is refused', async () => {
    setPolicy('prices: none')
    const agent = await realAgent(name)
    const written = request =>
      request.messages.flatMap(({ content }) => content).find(part => part.name === 'write').input
    const { request } = await agent.say('Go.', [
      ['write', { [own.pathKey]: 'first.txt', content: output('draft', 200) }],
      ['write', { [own.pathKey]: 'first.txt', content: 'Shorter.' }],
      ...agent.emitting(jobs(7)),
      sent => ['write', { [own.pathKey]: 'second.txt', content: written(sent).content }],
    ])
    expect(written(request).content).toContain('[stub, not what you wrote')
    expect(toolResults(request).at(-1)).toContain('Density Guard did not run this call')
    expect(existsSync(join(agent.cwd, 'second.txt'))).toBe(false)
  })

  test('finished turns become cards that the agent sends', async () => {
    setPolicy('prices: none\nsurface: true')
    const agent = await realAgent(name)
    await agent.say('Start.', agent.emitting(jobs(3)))
    const { request } = await agent.say('Finish.')
    expect(plainTexts(request).filter(text => text.startsWith('[density card'))).toHaveLength(1)
    expect(toolResults(request)).toEqual([])
  })

  test("the user's words outlast two compactions, whose summaries are made from the pruned history", async () => {
    setPolicy('prices: none')
    const agent = await realAgent(name)
    agent.ours('anchor', 'add', 'Releases go out on Fridays only.')
    const longJobs = label => agent.emitting(times(12, nth => output(`${label}${nth}`, 220)))
    const work = label => [...longJobs(label), { full: agent.emitting([label])[0] }]
    const first = await agent.say(`Move the service. ${RULE}`, work('early'))
    expect(noticesIn(first.request)).toEqual([expect.stringContaining(RULE)])
    const asked = JSON.stringify(agent.model.sideCalls.at(-1))
    expect(asked).toContain('[stub]')
    expect(asked).not.toContain('early0 says that row 20 ')
    expect(asked).toContain('Releases go out on Fridays only.')

    const second = await agent.say('Never touch the billing tables.', work('late'))
    expect(noticesIn(second.request)).toEqual([expect.stringMatching(/port 5433.*billing tables/s)])
    expect(eventsOf('compacted')).toHaveLength(2)
    const { lost } = JSON.parse(agent.ours('check', await agent.transcript(), '--json').out)
    expect(lost.map(({ text }) => text)).toContain('Never touch the billing tables.')

    const fork = await agent.say('Try another way.', [], await own.forking(agent))
    expect(noticesIn(fork.request)).toEqual([expect.stringMatching(/port 5433.*billing tables/s)])
    expect(eventsOf('session-named')).toHaveLength(2)
  })

  test('a history with signed thinking is only added to, and the user is told why', async () => {
    setPolicy('prices: none')
    const agent = await realAgent(name, { model: 'claude-opus-5-6', thinks: true })
    const { request, stderr } = await agent.say('Go.', agent.emitting([serviceLog(), ...jobs(7)]))
    expect(JSON.stringify(request)).toContain('"signature"')
    expect(toolResults(request)).toEqual([expect.stringContaining('[统计]'), ...jobs(7)])
    expect(stderr).toContain('density-guard: history edits off: this model signs its thinking')
  })

  test('an agent that is denied the recall tool loses no line, and the user is told why', async () => {
    setPolicy('prices: none')
    const agent = await realAgent(name, { settings: own.noRecall.settings })
    const { request, stderr } = await agent.say('Go.', agent.emitting([serviceLog(), ...jobs(7)]), own.noRecall.flags)
    expect(toolNames(request)).not.toContain('density_recall')
    expect([stubsIn(request), toolResults(request)[0].includes('[统计]')]).toEqual([[], false])
    expect(stderr).toContain('the model has no density_recall tool')
  })

  test('while it only measures, the model is not offered recall', async () => {
    setPolicy('mode: shadow')
    const { request, stderr } = await (await realAgent(name)).say('Go.')
    expect([toolNames(request).includes('density_recall'), stderr.includes('density-guard')]).toEqual([false, false])
  })

  test('a broken policy and a broken store cost no result, and are named', async () => {
    setPolicy('mode: [')
    writeFileSync(join(process.env.DENSITY_HOME, 'events'), '')
    const agent = await realAgent(name)
    const { request, stderr } = await agent.say('Go.', agent.emitting([serviceLog()]))
    expect(toolResults(request)).toEqual([serviceLog()])
    expect(stderr).toMatch(/density-guard: .*strategies\.yml/)
    expect(stderr).toMatch(/density-guard: storage failed/)
  })

  test('/anchor keeps its text as typed, and /density answers the user and not the model', async () => {
    const agent = await realAgent(name)
    await agent.run([serviceLog()])
    await agent.command('anchor', 'add Never run !`date>ran` here.')
    expect(agent.ours('anchor', 'list').out).toContain('Never run !`date>ran` here.')
    expect(existsSync(join(agent.cwd, 'ran'))).toBe(false)
    const { stderr } = await agent.command('density', 'status')
    expect(stderr + readFileSync(await agent.transcript(), 'utf8')).toMatch(/tokens saved, net .* 1 rewrites/)
    expect(JSON.stringify(agent.model.requests)).not.toContain('tokens saved')
  })

  test('/anchor and doctor speak Chinese by LANG', async () => {
    const agent = await realAgent(name)
    agent.env.LANG = 'zh_CN.UTF-8'
    await agent.run([serviceLog()])
    const { stderr } = await agent.command('anchor', 'add Fridays')
    expect(stderr + readFileSync(await agent.transcript(), 'utf8')).toContain('已添加：Fridays')
    expect(agent.ours('doctor')).toMatchObject({
      status: 0,
      out: expect.stringContaining(`正常    ${name}：样例已改写`),
    })
  })

  test('doctor vouches only for a plugin that loads, and a session goes on after it is gone', async () => {
    const agent = await realAgent(name)
    const verdict = () => JSON.parse(agent.ours('doctor', '--json').out).findings.filter(({ part }) => part === name)
    expect(verdict()).toEqual([expect.objectContaining({ status: 'ok' })])
    await agent.run([serviceLog()])

    const loader = filesBelow(join(agent.home, own.plugins)).find(path => path.includes('density-guard.'))
    writeFileSync(loader, readFileSync(loader, 'utf8').replace('/dist/', '/moved/'))
    expect(verdict()).toEqual([
      expect.objectContaining({ status: 'problem', fix: `Run \`density-guard install ${name}\`.` }),
    ])
    const { request, stderr } = await agent.say('Go on.')
    expect([toolResults(request), stderr]).toEqual([[serviceLog()], expect.stringContaining('density-guard is off')])

    expect(agent.ours('uninstall', name).out).toBe(`Removed ${loader}.\n`)
    expect([existsSync(loader), verdict()]).toEqual([false, []])
    writeFileSync(loader, 'export default () => {}')
    for (const action of ['install', 'uninstall'])
      expect(agent.ours(action, name)).toMatchObject({ status: 2, err: expect.stringContaining('is left as it is') })
    expect(readFileSync(loader, 'utf8')).toBe('export default () => {}')
  })
}
