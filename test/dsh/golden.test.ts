import { test } from 'vitest'
import { bootDsh, textsOf, toolsOf } from '../support/dsh-in-process.js'
import { Golden } from '../support/golden.js'
import { output } from '../support/sessions.js'
import { PORT_RULE } from '../support/story.js'
import { prose, recordsJson, serviceLog, times } from '../support/texts.js'

test.each([
  ['recommended', { prices: 'none' }],
  ['lazy', { prices: 'none', recall: 'lazy' }],
  ['paper', { extends: 'paper', surface: true }],
])('DSH sends and stores what is on record: %s', async (name, config) => {
  const [golden, host] = [new Golden(), await bootDsh({ config, summary: 'The reports were in order.' })]
  const agent = await host.start()
  const jobs = times(7, i => output(`job${i}`, 40))
  const outputs = [...jobs, recordsJson(), serviceLog(60), prose(), prose()]
  await host.turn(agent, `Look at the shop. ${PORT_RULE}`, ...outputs.map(host.emit))
  await host.turn(agent, 'Go on.', host.emit('ok'))
  await host.compact(agent)
  await host.turn(agent, 'Next.', host.emit(prose()))
  for (const request of host.requests) golden.request(textsOf(request), outputs, { tools: toolsOf(request) })
  await host.ctx.fiber.dispose()
  await golden.match(`dsh-${name}`)
})
