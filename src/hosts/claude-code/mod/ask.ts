import type { ModMessage } from '../../../formats/messages/claude-code-mod.js'
import type { Asked, Context, Operation, Reply } from '../protocol.js'
import type { Host, InLoop } from './api.js'
import { exchange } from './processes.js'

const RECALL = 'mcp__density-guard__density_recall'
/** After so many failures in a row, results pass unasked for a while: each might wait for the timeout. */
const FAILURES_BEFORE_A_REST = 3
const REST_MS = 60_000
const MOST_FAILURES = 20

/** What the events of a conversation have shown of it. */
interface Facts {
  /** A subagent may have a list of tools of its own. */
  isRecallOffered?: boolean
  route?: Context['route']
  parentAgent?: string | undefined
}

const facts = new Map<string | undefined, Facts>()
const told = new Set<string>()
const failures: string[] = []
/** Only a result ends a row of failures, since only results run strategies. */
let failuresInARow = 0
let restUntil = 0

export function note({ agentId }: InLoop, learnt: Facts): void {
  facts.set(agentId, { ...facts.get(agentId), ...learnt })
}

export const isResting = (): boolean => Date.now() < restUntil
export const lastFailure = (): string => `${failures.at(-1)}. Run \`density-guard doctor\`.`

function tell($: Host, line: string): void {
  if (!told.has(line)) $.ui.log(line)
  told.add(line)
}

/** Whether no rule of the user's denies recall, or wants a question first. */
export async function isRecallUnruled($: Host): Promise<boolean> {
  const { decision, rule } = await $.tool.check({ tool: RECALL, input: { marker: 'all' } })
  return decision === 'allow' || (decision === 'ask' && rule === undefined)
}

/** Gives nothing if the process fails or is too slow. */
export async function ask<Op extends Operation>(
  $: Host,
  op: Op,
  asked: Asked<Op>,
  { agentId }: InLoop,
  messages?: readonly ModMessage[],
): Promise<Reply<Op> | undefined> {
  const unrecorded = failures.splice(0)
  try {
    const { isRecallOffered = false, route, parentAgent } = facts.get(agentId) ?? {}
    const context: Context = {
      v: 1,
      version: (await $.session.version()).version,
      workspace: await $.session.root(),
      session: await $.session.id(),
      agent: agentId,
      parentAgent,
      canRecall: isRecallOffered && (await isRecallUnruled($)),
      route,
      failures: unrecorded,
    }
    const reply = (await exchange($, { op, ...asked, ...context }, messages)) as Reply<Op>
    if (op === 'result') failuresInARow = 0
    for (const problem of reply.problems) tell($, problem)
    return reply
  } catch (error) {
    const cause = String((error as Error).message ?? error).slice(0, 300)
    failures.push(...[...unrecorded, cause].slice(-MOST_FAILURES))
    if (++failuresInARow >= FAILURES_BEFORE_A_REST) restUntil = Date.now() + REST_MS
    tell($, `its hook failed, so Claude Code goes on without it: ${lastFailure()}`)
    return undefined
  }
}
