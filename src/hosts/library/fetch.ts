import { servedAt } from '../../core/base/model-names.js'
import type { Engine } from '../../core/contract/engine.js'
import type { SessionSetup } from '../../core/contract/host-session.js'
import type { Route } from '../../core/contract/route.js'
import { readUsage } from '../../formats/messages/usage.js'
import { type Heard, Listener } from '../proxy/listener.js'
import { apiAt, type Caller, Rewriter, type Rewritten } from '../proxy/rewrite.js'

type Input = Parameters<typeof fetch>[0]

/** A `fetch` that takes the requests to a model through one session, and hands all to `inner`. */
export function fetchThrough(
  engine: Engine,
  id: string,
  setup: SessionSetup,
  inner: typeof fetch,
  limits: Route,
): typeof fetch {
  const rewriter = new Rewriter()
  let usesTools = false
  const sessionFor: Caller['sessionFor'] = async ({ aside, hasTools, canRecall, serverHolds }) => {
    // A count or a compaction need not repeat its conversation's tools.
    const areToolsKnown = hasTools || !aside
    usesTools ||= hasTools
    // In an agent's session a request without tools is a chore, such as finding a title, and no compaction.
    const isChore = usesTools && !hasTools
    const can = {
      recall: setup.can?.recall !== false && (canRecall || !areToolsKnown),
      edit: serverHolds ? 'new' : 'all',
      compactions: serverHolds ? 'unseen' : isChore ? 'reported' : 'inferred',
    } as const
    return { session: engine.session(id, { ...setup, can }), hasRecall: areToolsKnown }
  }
  const rewrite = async (input: Input, init: RequestInit): Promise<Rewritten | undefined> => {
    const url = input instanceof Request ? input.url : String(input)
    const api = apiAt(url.split(/[?#]/)[0] as string)
    const bytes = api && (await changeableBody(input, init))
    const routeOf = (): Route => ({ ...servedAt(url), ...limits })
    return bytes && rewriter.rewrite(bytes, api, { owner: id, routeOf, sessionFor })
  }

  return async (input, init) => {
    const rewritten = await rewrite(input, init ?? {}).catch((error: unknown) => engine.report(id, 'fetch', error))
    if (!rewritten) return inner(input, init)
    const response = await (rewritten.body ? inner(...withBody(rewritten.body, input, init)) : inner(input, init))
    if (rewritten.aside || response.status !== 200) return response
    return overheard(response, heard => {
      rewriter.noteCalls(id, heard.output)
      const usage = readUsage(heard.usage)
      if (usage) void rewritten.book(usage, heard)
    })
  }
}

const headersOf = (input: Input, { headers }: RequestInit = {}): Headers =>
  new Headers(headers ?? (input instanceof Request ? input.headers : undefined))

/** Nothing for a body that is a stream or a form, is compressed, or is covered by the request's signature. */
async function changeableBody(input: Input, init: RequestInit): Promise<Buffer | undefined> {
  const [request, headers, { body }] = [input instanceof Request ? input : undefined, headersOf(input, init), init]
  const isSealed = headers.has('content-encoding') || headers.get('authorization')?.startsWith('AWS4-')
  if (isSealed || (init.method ?? request?.method)?.toUpperCase() !== 'POST') return undefined
  if (typeof body === 'string' || body instanceof Uint8Array) return Buffer.from(body)
  if (body instanceof ArrayBuffer) return Buffer.from(body)
  return !body && request?.body && !request.bodyUsed ? Buffer.from(await request.clone().arrayBuffer()) : undefined
}

/** The arguments with another body, in the shape in which they came. */
function withBody(bytes: Buffer, input: Input, init: RequestInit | undefined): Parameters<typeof fetch> {
  const [headers, body] = [headersOf(input, init), bytes.toString()]
  const hadLength = headers.has('content-length')
  headers.delete('content-length')
  if (input instanceof Request && !init?.body) return [new Request(input, { ...init, headers, body })]
  return [input, { ...init, ...(hadLength && { headers }), body }]
}

/** The same response, each piece of it as soon as its reader asks. `onEnd` runs when that reader has all, or stops. */
function overheard(response: Response, onEnd: (heard: Heard) => void): Response {
  if (!(response.body instanceof ReadableStream)) return response
  const [reader, decoder] = [response.body.getReader(), new TextDecoder()]
  const listener = new Listener(response.headers.get('content-type'))
  let hasEnded = false
  const end = (): void => {
    if (!hasEnded) onEnd(listener.end())
    hasEnded = true
  }
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller): Promise<void> {
        const { done, value } = await reader.read().catch((error: unknown) => {
          end()
          throw error
        })
        if (hasEnded) return
        if (done) end()
        else listener.feed(decoder.decode(value, { stream: true }))
        return done ? controller.close() : controller.enqueue(value)
      },
      cancel(reason): Promise<void> {
        end()
        return reader.cancel(reason)
      },
    },
    { highWaterMark: 0 },
  )
  const { url, redirected, type } = response
  return Object.defineProperties(new Response(body, response), {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  })
}
