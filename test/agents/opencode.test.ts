import { expect, test } from 'vitest'
import { realAgent, WINDOW } from '../support/agent-process.js'
import { agentPromises, eventsOf } from '../support/agent-promises.js'
import { toolResults } from '../support/dsh-model.js'
import { markerIn } from '../support/guard.js'
import { storingHostContract } from '../support/host-contract.js'
import { serviceLog } from '../support/texts.js'

storingHostContract(() => realAgent('opencode'))

agentPromises('opencode', {
  trigger: WINDOW - 8000,
  plugins: '.config/opencode/plugins',
  storesPrompt: false,
  pathKey: 'filePath',
  endOfFailure: /items\/119 status=200 in 2 ms$/,
  noRecall: { settings: { permission: { 'density_*': 'deny' } } },
  forking: async () => ['--continue', '--fork'],
})

test("the subagent that explores can recall, and its parent can recall the subagent's markers", async () => {
  const agent = await realAgent('opencode', { files: { 'service.log': serviceLog() } })
  const line = `78:${serviceLog().split('\n')[77]}`
  let call
  const { request } = await agent.say('Go.', [
    ['task', { description: 'Read', prompt: 'Read the log.', subagent_type: 'explore' }],
    ['bash', { command: 'cat service.log' }],
    sent => {
      call = ['density_recall', { marker: markerIn(toolResults(sent)[0]), lines: '78' }]
      return call
    },
    sent => toolResults(sent)[1],
    () => call,
  ])
  expect(toolResults(request)).toEqual([expect.stringContaining(line), expect.stringContaining(line)])
  expect(
    eventsOf('session-linked')
      .map(({ relation }) => relation)
      .sort(),
  ).toEqual(['child', 'parent'])
})
