import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

function parsed(text) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** A scripted HTTP server on loopback. `script` returns a JSON body, or answers through `response` itself. */
export async function scriptedServer(script) {
  const received = []
  const server = createServer(async (request, response) => {
    const raw = await text(request)
    const call = {
      path: request.url,
      headers: request.headers,
      raw,
      body: parsed(raw),
    }
    received.push(call)
    const reply = await script(call, response)
    if (reply) response.setHeader('content-type', 'application/json').end(JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  return { url: `http://127.0.0.1:${server.address().port}`, received, server }
}
