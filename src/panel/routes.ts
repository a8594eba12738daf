import type { IncomingMessage, ServerResponse } from 'node:http'
import { InputError, messageOf } from '../core/base/errors.js'
import { type AnswerSource, Answers } from './answers.js'

export interface PanelSource extends AnswerSource {
  /** The status with which to refuse a request, if it may not pass. */
  rejection(request: IncomingMessage): number | undefined
}

function pageIn(query: URLSearchParams): number {
  const given = query.get('page') ?? '1'
  if (/^[1-9]\d{0,8}$/.test(given)) return Number(given)
  throw new InputError('"page" must be a whole number, from 1')
}

function sideIn(query: URLSearchParams): number {
  const side = ['original', 'rewrite'].indexOf(query.get('side') ?? 'original')
  if (side === -1) throw new InputError('"side" must be "original" or "rewrite"')
  return side
}

/** Serves all below `/density`. One check of the request stands before every route. */
export function panelRoutes(
  source: PanelSource,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const answers = new Answers(source)
  const routes = new Map<string, (session: string, query: URLSearchParams) => Promise<unknown>>([
    ['/density/snapshot', session => answers.snapshot(session)],
    ['/density/sessions', (_, query) => answers.sessions(query.get('q') ?? '', pageIn(query))],
    ['/density/session', (session, query) => answers.session(session, query.get('locale') === 'zh' ? 'zh' : 'en')],
    ['/density/timeline', session => answers.timeline(session)],
    ['/density/memory', session => answers.memory(session)],
    [
      '/density/text',
      (session, query) => answers.text(session, query.get('decision') ?? '', sideIn(query), pageIn(query)),
    ],
    ['/density/texts', (session, query) => answers.texts(session, Number(query.get('index')))],
  ])

  const answer = async (request: IncomingMessage): Promise<[number, unknown]> => {
    const status = source.rejection(request)
    if (status !== undefined)
      return [status, { ok: false, error: 'this route answers only its own pages on this machine' }]
    if (request.method !== 'GET') return [405, { ok: false, error: 'only GET is served' }]
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost')
    const route = routes.get(pathname)
    if (!route) return [404, { ok: false, error: 'there is no such route' }]
    return [200, await route(searchParams.get('sessionId') ?? '', searchParams)]
  }

  return async (request, response) => {
    const [status, body] = await answer(request).catch((error: unknown): [number, unknown] => [
      error instanceof InputError ? 400 : 500,
      { ok: false, error: messageOf(error) },
    ])
    const headers = {
      'content-type': 'application/json; charset=utf-8',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    }
    response.writeHead(status, headers).end(JSON.stringify(body))
  }
}
