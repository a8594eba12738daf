import { bootDsh, textsOf } from '../support/dsh-in-process.js'
import { storingHostContract } from '../support/host-contract.js'

function driving(host, agent) {
  return {
    async run(outputs) {
      const request = await host.turn(agent, 'Go.', ...outputs.map(host.emit))
      return textsOf(request).filter((_, nth) => request.messages[nth].content[0].type === 'tool-result')
    },
    recall: async args => textsOf(await host.turn(agent, 'Look.', ['density_recall', args])).at(-1),
    restart: async () => driving(...(await host.restart(agent))),
  }
}

storingHostContract(async () => {
  const host = await bootDsh()
  return driving(host, await host.start())
})
