import { type IncomingMessage, type Server, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { pipeline } from 'node:stream/promises'

export const isWebSocket = ({ method, headers }: IncomingMessage): boolean =>
  method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket'

/** The first line and the headers of a message, which are given as names and values in turn. */
function headOf(line: string, headers: readonly string[]): Buffer {
  const fields = headers.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`))
  return Buffer.from(`${line}\r\n${fields.join('')}\r\n`, 'latin1')
}

/** Node hands over every request that offers an upgrade. One that we do not take, such as `h2c`, is served as if it offered none. */
export function declineUpgrade(
  server: Server,
  { method, url, httpVersion, rawHeaders }: IncomingMessage,
  socket: Socket,
): void {
  const headers = rawHeaders.filter((_, index) => rawHeaders[index & ~1]?.toLowerCase() !== 'upgrade')
  socket.unshift(headOf(`${method} ${url} HTTP/${httpVersion}`, headers))
  server.emit('connection', socket)
}

/** For any answer to a handshake but its acceptance. The connection ends with it. */
export function responseOn(request: IncomingMessage, socket: Socket): ServerResponse {
  const response = new ServerResponse(request)
  response.shouldKeepAlive = false
  response.assignSocket(socket)
  socket.on('drain', () => response.emit('drain'))
  return response.on('finish', () => socket.destroySoon())
}

/** Passes the upstream's acceptance on, and then all bytes both ways. It resolves when either side is gone. */
export async function tunnel(
  client: Socket,
  { statusMessage, rawHeaders }: IncomingMessage,
  upstream: Socket,
): Promise<void> {
  client.write(headOf(`HTTP/1.1 101 ${statusMessage}`, rawHeaders))
  await Promise.allSettled([pipeline(client, upstream), pipeline(upstream, client)])
  client.destroy()
  upstream.destroy()
}
