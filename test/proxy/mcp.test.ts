import { ErrorCode } from '@modelcontextprotocol/sdk/types.js'
import { expect, test } from 'vitest'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'

const connected = async () => (await startProxy((await scriptedServer(() => CHAT_REPLY)).url)).mcp()

test('recall is declared as read-only, and the anchor tool, which can remove, as destructive', async () => {
  const { tools } = await (await connected()).client.listTools()
  expect(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]))).toEqual({
    density_recall: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    premise_anchor: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  })
})

test('an unknown tool is an error of the protocol, and a bad argument is an answer for the model', async () => {
  const { client, recall, anchor } = await connected()
  for (const name of ['nothing', 'my_density_recall'])
    await expect(client.callTool({ name, arguments: {} })).rejects.toMatchObject({
      code: ErrorCode.InvalidParams,
      message: expect.stringContaining(`no tool "${name}"`),
    })
  expect([await recall({}), await anchor({ action: 'shred' })]).toMatchObject([{ isError: true }, { isError: true }])
})
