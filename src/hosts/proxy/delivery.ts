import type { ClientRequest, IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { setImmediate as nextTurn } from 'node:timers/promises'

/** A connection that was dead already is reset within a round trip. A later reset may have cut off work in hand. */
const ROUND_TRIP_MS = 1000
const PEER_GONE = ['EPIPE', 'ECONNRESET', 'ECONNABORTED']

/** A kept-alive connection had died, so the upstream has not had the whole request. */
export class Undelivered extends Error {}

/** For each connection in use, whether a write found its peer gone. */
const broken = new WeakMap<Socket, boolean>()

/**
 * Node drops a connection when a write fails, with what has arrived on it. That may be a refusal which the upstream sent
 * without reading the body. So such a write counts as done, and the reading side ends the connection.
 */
function readPastFailedWrites(socket: Socket): void {
  if (broken.has(socket)) return
  broken.set(socket, false)
  type Done = (error?: Error | null) => void
  const forgiving =
    (done: Done): Done =>
    (error?: NodeJS.ErrnoException | null) => {
      if (!PEER_GONE.includes(error?.code ?? '')) return done(error)
      broken.set(socket, true)
      done()
    }
  const [write, writev] = [socket._write.bind(socket), socket._writev?.bind(socket)]
  socket._write = (chunk, encoding, done) => write(chunk, encoding, forgiving(done))
  if (writev) socket._writev = (chunks, done) => writev(chunks, forgiving(done))
}

/** Whether `deliver` can tell that such a request was not delivered, or it does no harm to repeat it. */
export const mayReuse = (method: string | undefined, body: Buffer): boolean => body.length > 0 || isSafe(method)

const isSafe = (method: string | undefined): boolean => method === 'GET' || method === 'HEAD'

/** Writes a call's body, and gives the reply, also one that comes before the body is through. @throws Undelivered */
export function deliver(call: ClientRequest, body: Buffer): Promise<IncomingMessage> {
  let completedAt: number | undefined
  const complete = (rest: Buffer): void => {
    if (call.destroyed) return
    completedAt = performance.now()
    call.end(rest)
  }
  const isUndelivered = ({ syscall }: NodeJS.ErrnoException): boolean =>
    completedAt === undefined ||
    isSafe(call.method) ||
    broken.get(call.socket as Socket) === true ||
    (syscall === 'read' && performance.now() - completedAt < ROUND_TRIP_MS)

  call.once('socket', readPastFailedWrites)
  // The last byte waits until the event loop has polled: a close that came while this thread was busy shows by then.
  if (call.reusedSocket && body.length > 0)
    call.write(body.subarray(0, -1), () => void polled().then(() => complete(body.subarray(-1))))
  else complete(body)
  return new Promise((resolve, reject) => {
    call.on('error', error => reject(call.reusedSocket && isUndelivered(error) ? new Undelivered() : error))
    call.on('response', reply => {
      // An upstream that has refused may never read the rest.
      if ((reply.statusCode ?? 0) >= 300) reply.once('close', () => call.writableFinished || call.destroy())
      resolve(reply)
    })
  })
}

/** The first turn may come before the poll. */
async function polled(): Promise<void> {
  await nextTurn()
  await nextTurn()
}
