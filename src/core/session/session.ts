import { randomUUID } from 'node:crypto'
import { messageOf } from '../base/errors.js'
import type { Locale } from '../base/locale.js'
import { candidateIds, readMarkerId } from '../base/marker.js'
import { digestOf } from '../base/text.js'
import { estimateTokens } from '../base/tokens/estimate.js'
import { unquoted } from '../base/unquoted.js'
import type { UsageReport } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type {
  Abilities,
  CommandAnswer,
  Compaction,
  Cut,
  HostSession,
  PreparedRequest,
  RequestFacts,
  SessionSetup,
} from '../contract/host-session.js'
import type { Item } from '../contract/item.js'
import { fullText } from '../contract/item.js'
import type { SessionSnapshot } from '../contract/ledger.js'
import { fixedLocale } from '../contract/policy.js'
import type { Compressed, ToolResult } from '../contract/result.js'
import type { Route } from '../contract/route.js'
import { withOwnError } from '../contract/storage.js'
import type { AnchorAnswer, RecallAnswer, ToolDefinition } from '../contract/tools.js'
import { recallTool } from '../contract/tools.js'
import type { Guarded } from '../contract/warnings.js'
import { Conversation } from '../conversation/conversation.js'
import { asCut } from '../entry/cut.js'
import { passUndecided } from '../entry/decide.js'
import { resultArrived } from '../entry/result-arrived.js'
import { keyed } from '../entry/tool-result.js'
import { anchorCommand, bothLists, editList } from '../premises/anchor-tool.js'
import { EMPTY_BOOK } from '../premises/book.js'
import { compactionMade, type GuardedHost, warningsTaken } from '../premises/compaction.js'
import { plainNotice } from '../premises/notice.js'
import { summaryDigest } from '../premises/passages.js'
import { storedList } from '../premises/stored-list.js'
import { type Asker, recallAsked, unreachable } from '../recall/recall-asked.js'
import { Memo } from '../request/memo.js'
import { mirrorLast } from '../request/mirror.js'
import { requestMade } from '../request/request-made.js'
import type { HostEvent } from '../state/host-event.js'
import { plainEvent } from '../state/host-event.js'
import { snapshotOf } from '../state/ledger/snapshot.js'
import { localeOf } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import type { Keeping } from '../state/withheld.js'
import type { Core } from './core.js'
import { densityCommand } from './density-command.js'
import { mending } from './mending.js'
import { naming } from './naming.js'
import { refusalOf } from './refusal.js'
import { showsMarker, toolsFor } from './tools.js'

const CAN_DO_ALL: Abilities = {
  recall: true,
  edit: 'all',
  keepChanges: false,
  listTools: 'each-request',
  compactions: 'reported',
}

/** Turns each call of a host into a host event. */
export class PipelineSession implements HostSession {
  readonly id: string
  readonly #core: Core
  readonly #setup: SessionSetup
  readonly #can: Abilities
  readonly #linked: Promise<unknown> | undefined
  /** By the text that was shown. */
  readonly #originals = new Map<string, string>()

  constructor(core: Core, id: string, setup: SessionSetup) {
    this.id = id
    this.#core = core
    this.#setup = setup
    this.#can = { ...CAN_DO_ALL, ...setup.can }
    this.#linked = setup.parent === undefined ? undefined : this.#link(setup.parent)
  }

  async result({ text, tool, args, model, callId }: ToolResult, cut?: Cut): Promise<Compressed> {
    const goesByModel = this.#core.runtime().policy.rules.some(rule => rule.models)
    const misnamed = Object.entries({ tool, ...(goesByModel && { model }) }).find(
      ([, name]) => typeof (name ?? '') !== 'string',
    )
    const result = keyed({ text, args, tool: misnamed ? '' : (tool ?? '') }, callId ?? randomUUID())
    const counter = { count: estimateTokens }
    const asGiven = (): Compressed => asCut(passUndecided(result, 'rejected', counter), cut, counter)
    if (misnamed) {
      // No rule of the policy can be applied to it, and one of them might protect it.
      this.#core.pipeline.report(
        this.id,
        'host',
        `a tool result's "${misnamed[0]}" must be text, so it passes as it is`,
      )
      return asGiven()
    }
    const arrival = {
      result,
      cut,
      canRecall: this.#can.recall,
      model: typeof model === 'string' ? model : undefined,
      conversation: this.#setup.userText,
      sources: (keeping: Keeping) =>
        this.#can.keepChanges && this.#can.edit === 'all' ? this.#core.memos.get(this.id)?.sources(keeping) : undefined,
    }
    const [compressed] = await Promise.all([
      this.#submit({ ...naming(resultArrived(arrival), this.#setup.origin), texts: () => [text] }, asGiven),
      this.#linked,
    ])
    return compressed
  }

  refusalOf(call: Pick<ToolResult, 'tool' | 'args'>): Promise<string | undefined> {
    const decide = (state: SessionState): string | undefined =>
      refusalOf(call, state.markers, localeOf(state, this.#core.runtime().policy))
    return this.#submit(
      plainEvent(state => ({ events: [], reply: decide(state) })),
      () => undefined,
    )
  }

  async request(items: readonly Item[], route: Route, now: RequestFacts = {}): Promise<PreparedRequest> {
    const [{ id }, { memos, runtime, pipeline }] = [this, this.#core]
    if (this.#linked) await this.#linked
    // What a request on the side works out is not stored, so the next one must not start from it.
    const memo = (!now.aside && memos.get(id)) || new Memo(new Conversation(runtime().tokens))
    if (!now.aside) memos.keep(id, memo, items)
    const request = { ...now, session: id, owner: this.#setup.owner, items, route, can: this.#can, ...this.#guarded() }
    const event = naming(requestMade(request, memo), now.aside === 'count' ? undefined : this.#setup.origin)
    const prepared = await this.#submit({ ...event, texts: () => items.map(fullText) }, (): PreparedRequest => {
      const [state, { policy }] = [pipeline.lastKnown(id), runtime()]
      const locale = localeOf(state, policy)
      return { changes: [], tools: state.lastRequest?.tokens.schema ? [recallTool(locale)] : [], locale }
    })
    try {
      if (prepared.account && !now.aside && runtime().policy.mirror) this.#mirror()
    } catch (error) {
      pipeline.report(id, 'sink mirror', error)
    }
    return prepared
  }

  async compacted(compaction: Compaction): Promise<Guarded> {
    if (this.#linked) await this.#linked
    const event = compactionMade(compaction, this.#guarded(), this.#can.recall)
    const texts = (): string[] => [compaction.summary ?? '', ...compaction.hidden.map(fullText)]
    return this.#submit({ ...event, texts }, () => ({ lost: [], warning: undefined }))
  }

  knowsSummary(summary: string): Promise<boolean> {
    return this.#read(({ summaries }) => summaries.has(summaryDigest(summary)))
  }

  notices(): Promise<string[]> {
    return this.#submit(warningsTaken, () => [])
  }

  isReplaced(notice: string): boolean {
    const { replaced } = this.#core.pipeline.lastKnown(this.id).carried
    return replaced.size > 0 && candidateIds(digestOf(notice)).some(id => replaced.has(id))
  }

  async summaryNote(): Promise<string | undefined> {
    const [locale, runtime] = [await this.#locale(), this.#core.runtime()]
    const anchors = runtime.policy.guard === 'warn' ? await this.#manualAnchors() : []
    const reader = { locale, canRecall: false, isSubagent: false }
    return anchors.length === 0
      ? undefined
      : runtime.warnings.draft(await plainNotice('summary', anchors, EMPTY_BOOK, reader, runtime))
  }

  async originalOf(shown: string, callId: string): Promise<string> {
    const id = this.#originals.has(shown) ? undefined : readMarkerId(shown)
    if (id !== undefined) this.#originals.set(shown, (await this.#rewrittenAs(shown, id, callId)) ?? shown)
    return this.#originals.get(shown) ?? shown
  }

  usage({ request, ...usage }: UsageReport): Promise<void> {
    return this.#record(this.id, ({ lastRequest }) => {
      const isEarlier = request !== undefined && request !== lastRequest?.checkpoints[0]?.[1]
      return [{ type: 'usage-reported', ...usage, ...(isEarlier && { request }) }]
    })
  }

  tools(inSight: () => readonly Item[] = () => []): ToolDefinition[] {
    const { pipeline, memos, runtime } = this.#core
    const hasMarkers = (): boolean => pipeline.lastKnown(this.id).markers.size > 0 || showsMarker(inSight())
    const results = memos.get(this.id)?.last?.view.slots.filter(slot => slot.known.result).length
    return toolsFor(runtime().policy, this.#setup, hasMarkers, results)
  }

  catchUp(): Promise<void> {
    return this.#read(() => undefined)
  }

  recall(args: unknown): Promise<RecallAnswer> {
    const asker: Asker = {
      session: this.id,
      former: () => this.#core.pipeline.formerMarkers(this.id),
      mending: (runtime, holderOf) => mending(this.#core, runtime, holderOf),
    }
    return this.#submit(recallAsked(asker, args), () => unreachable(fixedLocale(this.#core.runtime().policy)))
  }

  async anchor(args: unknown): Promise<AnchorAnswer> {
    const locale = await this.#locale()
    return editList(args, () => bothLists(this.#core.runtime(), 'workspace'), locale)
  }

  async command(name: 'anchor' | 'density', line: string): Promise<CommandAnswer> {
    // A person reads the answer, so under `auto` either the conversation or their system may ask for Chinese.
    const locale = (await this.#locale()) === 'zh' ? 'zh' : this.#core.userLocale()
    const runtime = this.#core.runtime()
    if (name === 'anchor')
      return anchorCommand(line, runtime, locale, event => this.#core.pipeline.submit(this.id, event))
    return densityCommand(
      line,
      { snapshot: () => this.#snapshot(locale), mirror: () => this.#mirror() },
      runtime.policy,
      locale,
    )
  }

  async snapshot(): Promise<SessionSnapshot> {
    return this.#snapshot(await this.#locale())
  }

  async #snapshot(locale: Locale): Promise<SessionSnapshot> {
    return snapshotOf(this.id, (await withOwnError(this.#core.runtime().store.read(this.id, 0))).events, locale)
  }

  /** `otherwise` is the answer if even the event's own fallback fails. */
  #submit<Reply>(event: HostEvent<Reply>, otherwise: () => Reply, session: string = this.id): Promise<Reply> {
    const { pipeline } = this.#core
    return pipeline.submit(session, event, this.#setup.model).catch((error: unknown) => {
      pipeline.report(session, 'core', unquoted(error, event.texts?.() ?? []))
      return otherwise()
    })
  }

  #read<Value>(read: (state: SessionState) => Value, session: string = this.id): Promise<Value> {
    return this.#core.pipeline.submit(
      session,
      plainEvent(state => ({ events: [], reply: read(state) })),
    )
  }

  #record(session: string, facts: (state: SessionState) => EventBody[]): Promise<void> {
    return this.#submit(
      plainEvent(state => ({ events: facts(state), reply: undefined })),
      () => undefined,
      session,
    )
  }

  #locale(): Promise<Locale> {
    return this.#read(state => localeOf(state, this.#core.runtime().policy))
  }

  #link(parent: string): Promise<unknown> {
    const { id } = this
    return Promise.all([
      this.#record(id, state =>
        state.parent === parent ? [] : [{ type: 'session-linked', relation: 'parent', session: parent }],
      ),
      this.#record(parent, state =>
        state.children.has(id) ? [] : [{ type: 'session-linked', relation: 'child', session: id }],
      ),
    ])
  }

  #mirror(): ReturnType<typeof mirrorLast> {
    const { pipeline, memos, runtime } = this.#core
    return mirrorLast(this.id, memos.get(this.id), pipeline.lastKnown(this.id), runtime())
  }

  #guarded(): GuardedHost {
    return { manual: () => this.#manualAnchors(), isSubagent: this.#setup.isSubagent === true, lent: this.#setup.model }
  }

  /** A list that cannot be read is reported, though not at every request, and the others still count. */
  async #manualAnchors(): Promise<string[]> {
    const [{ pipeline, runtime }, { owner }] = [this.#core, this.#setup]
    const anchors = new Set<string>()
    for (const scope of ['workspace', 'default'] as const) {
      try {
        for (const anchor of await runtime().anchorList(scope).read()) anchors.add(anchor)
      } catch (error) {
        const told = this.#core.memos.get(this.id)?.faults
        if (!told?.has(messageOf(error))) pipeline.report(this.id, 'anchor list', error)
        told?.add(messageOf(error))
      }
    }
    // The pipeline has reported a store that fails here.
    const stored =
      owner === undefined
        ? []
        : await storedList(pipeline, owner)
            .read()
            .catch(() => [])
    return [...new Set([...anchors, ...stored])]
  }

  /** A marker is believed only if this session, or the one it was forked from, wrote exactly that text. */
  async #rewrittenAs(shown: string, id: string, callId: string): Promise<string | undefined> {
    const held = await this.#core
      .runtime()
      .archive.get(id)
      .catch(() => undefined)
    if (held?.status !== 'found') return undefined
    const { key } = keyed({ text: held.text }, callId)
    for (const session of [this.id, this.#setup.parent ?? []].flat()) {
      const decision = await this.#read(state => state.decisions.get(key), session)
      if (decision?.type === 'result-rewritten' && digestOf(shown).startsWith(decision.rewrite)) return held.text
    }
    return undefined
  }
}
