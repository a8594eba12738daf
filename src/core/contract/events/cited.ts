import type { EventBody } from './session.js'

/** The archive ids of all texts that an event cites: what it hid, and then what it put in its place. */
export function textsCitedBy(event: EventBody): string[] {
  switch (event.type) {
    case 'result-rewritten':
      return [event.original, event.rewrite]
    case 'history-edited':
    case 'argument-stubbed':
      return [event.original, event.text ?? []].flat()
    case 'model-asked':
      return [event.reply ?? []].flat()
    case 'premises-checked':
      return event.warning ? [event.warning.original, event.warning.text] : []
    case 'words-carried':
      return [event.words]
    case 'notice-written':
      return [event.text ?? []].flat()
    case 'candidates-noted':
      return event.added.map(({ text }) => text)
    case 'anchors-listed':
      return [event.text]
    case 'compacted':
      return [event.original ?? []].flat()
    case 'result-passed':
    case 'result-measured':
    case 'recalled':
    case 'locale-chosen':
    case 'session-linked':
    case 'session-named':
    case 'failed':
    case 'texts-erased':
    case 'edit-measured':
    case 'edit-undone':
    case 'conversation-entered':
    case 'history-rooted':
    case 'history-adopted':
    case 'history-diverged':
    case 'request-sent':
    case 'usage-reported':
    case 'warning-placed':
      return []
  }
}

/** The roots by which a store must find the session that has these events. */
export function rootsIn(events: readonly EventBody[]): string[] {
  return events.flatMap(event => (event.type === 'history-rooted' ? event.root : []))
}
