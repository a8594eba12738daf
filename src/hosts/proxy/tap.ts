import type { IncomingMessage } from 'node:http'
import { decoderFor } from './bodies.js'
import { type Heard, Listener } from './listener.js'

/** Listens to a reply on its way to the client. It resolves when the reply ends or breaks off, and never rejects. */
export function tap(reply: IncomingMessage): Promise<Heard> {
  const [listener, decoder] = [new Listener(reply.headers['content-type']), decoderFor(reply)]
  if (!decoder) return Promise.resolve(listener.end())
  decoder.setEncoding('utf8').on('data', (text: string) => listener.feed(text) || decoder.destroy())
  reply.on('data', chunk => decoder.destroyed || decoder.write(chunk)).on('close', () => decoder.end())
  return new Promise(resolve => {
    decoder.on('error', () => undefined).on('close', () => resolve(listener.end()))
  })
}
