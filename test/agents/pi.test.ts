import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { realAgent, WINDOW } from '../support/agent-process.js'
import { agentPromises, setPolicy } from '../support/agent-promises.js'
import { plainTexts } from '../support/dsh-model.js'
import { storingHostContract } from '../support/host-contract.js'
import { output } from '../support/sessions.js'
import { times } from '../support/texts.js'

storingHostContract(() => realAgent('pi'))

agentPromises('pi', {
  trigger: WINDOW - 16_384,
  plugins: '.pi/agent/extensions',
  storesPrompt: true,
  pathKey: 'path',
  endOfFailure: /\n\nCommand exited with code 3$/,
  noRecall: { flags: ['--tools', 'emit'] },
  forking: async agent => ['--fork', await agent.transcript()],
})

test("the summarizer borrows the session's model", async () => {
  setPolicy('extends: paper')
  const agent = await realAgent('pi')
  agent.model.summary = () => 'The reports were all in order.'
  const { request } = await agent.say('Go.', agent.emitting(times(10, nth => output(`job${nth}`))))
  expect(JSON.stringify(agent.model.sideCalls[0])).toContain('job0 says')
  expect(plainTexts(request).join()).toContain('The reports were all in order.')
})

test("doctor notices that pi's settings switch the plugin off", async () => {
  const agent = await realAgent('pi')
  writeFileSync(join(agent.home, '.pi/agent/settings.json'), '{"extensions": ["-extensions/density-guard.ts"]}')
  expect(agent.ours('doctor')).toMatchObject({ status: 1, out: expect.stringContaining('pi does not load the plugin') })
})
