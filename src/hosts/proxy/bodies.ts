import type { IncomingMessage } from 'node:http'
import { PassThrough, type Transform } from 'node:stream'
import zlib from 'node:zlib'

const DECODERS: Record<string, (() => Transform) | undefined> = {
  identity: () => new PassThrough(),
  gzip: zlib.createGunzip,
  deflate: zlib.createInflate,
  br: zlib.createBrotliDecompress,
  // From Node 22.15 on.
  zstd: (zlib as { createZstdDecompress?: () => Transform }).createZstdDecompress,
}

export class TooLarge extends Error {}

/** Nothing for an encoding that this Node cannot read. */
export function decoderFor({ headers }: IncomingMessage): Transform | undefined {
  const encoding = (headers['content-encoding'] ?? 'identity').trim().toLowerCase()
  return Object.hasOwn(DECODERS, encoding) ? DECODERS[encoding]?.() : undefined
}

/** Past the limit it rejects at once, and drops the rest as it comes. */
export function readAll(stream: NodeJS.ReadableStream, mostBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let [chunks, size]: [Buffer[], number] = [[], 0]
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= mostBytes) return void chunks.push(chunk)
      chunks = []
      reject(new TooLarge())
    })
    stream.on('end', () => resolve(Buffer.concat(chunks)))
    stream.on('error', reject)
  })
}

/** A request's body without its compression. Nothing if that cannot be undone. @throws TooLarge */
export async function decoded(request: IncomingMessage, body: Buffer, mostBytes: number): Promise<Buffer | undefined> {
  if (request.headers['content-encoding'] === undefined) return body
  const decoder = decoderFor(request)
  try {
    return decoder && (await readAll(decoder.end(body), mostBytes))
  } catch (error) {
    if (error instanceof TooLarge) throw error
    return undefined
  } finally {
    decoder?.destroy()
  }
}
