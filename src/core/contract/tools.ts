import type { Locale } from '../base/locale.js'
import { say } from '../base/locale.js'
import { isRecallTool, RECALL_TOOL } from '../base/marker.js'

export const ANCHOR_TOOL = 'premise_anchor'

/** The arguments of `density_recall`. */
export interface RecallRequest {
  /** The marker, whole or just its `#density-…` name. With `all`, a query or pattern searches the whole session. */
  readonly marker: string
  /** Text to look for, literally and in any case. */
  readonly query?: string | undefined
  /** A regular expression to look for, in any case. */
  readonly pattern?: string | undefined
  /** Lines to show on each side of a match. */
  readonly context?: number | undefined
  /** Answer with the number of matches alone. */
  readonly count?: boolean | undefined
  /** Lines and ranges, such as `120-160` or `7-14,16-20`, numbered as in an excerpt's gaps. */
  readonly lines?: string | undefined
  /** `tail` shows the end. The others start at `offset`. */
  readonly mode?: 'auto' | 'head' | 'tail' | 'range' | undefined
  /** Where to go on: the `nextCursor` of the page before. */
  readonly offset?: number | undefined
  /** The size of a page, from 256 to 8192. No page is longer than 8,000 characters. */
  readonly maxTokens?: number | undefined
}

/** A tool as model APIs declare it. */
export interface ToolDefinition {
  /** The name by which the model calls it. */
  readonly name: string
  /** What the model is told about it. */
  readonly description: string
  /** The JSON Schema of its arguments. */
  readonly parameters: Record<string, unknown>
}

/** Declares `density_recall`. It is sent with every request, so every word of it costs. */
export function recallTool(locale: Locale = 'en'): ToolDefinition {
  const parameter = (type: string, en: string, zh: string) => ({ type, description: say(locale, en, zh) })
  return {
    name: RECALL_TOOL,
    description: say(locale, 'Get the original of a #density marker', '取回 #density 的原文'),
    parameters: {
      type: 'object',
      properties: {
        marker: parameter('string', '#density-… or all', '#density-… 或 all'),
        lines: parameter('string', 'ranges: 4-9,20-25', '行：4-9,20-25'),
        query: parameter('string', 'literal search', '字面查找'),
        pattern: parameter('string', 'regex search', '正则查找'),
        context: parameter('integer', 'lines around matches', '前后行数'),
        count: parameter('boolean', 'only count', '只计数'),
        mode: parameter('string', 'head or tail', 'head 或 tail'),
        offset: parameter('integer', 'nextCursor', 'nextCursor'),
        maxTokens: parameter('integer', 'page size', '页大小'),
      },
      required: ['marker'],
    },
  }
}

/** The answer to a call of `density_recall`. */
export interface RecallAnswer {
  /** The text to hand to the model: a page, or what was wrong with the request. */
  readonly text: string
  /** Whether the request could not be met. */
  readonly isError: boolean
}

/** The answer to a call of `premise_anchor`. */
export interface AnchorAnswer {
  /** Whether the request was met. */
  readonly ok: boolean
  /** What happened, in a sentence. */
  readonly message: string
  /** The list's file, if it is one. */
  readonly path?: string
  /** The list as it now is. */
  readonly entries?: readonly string[]
}

/** Declares `premise_anchor`, with which a model keeps the workspace's list of anchors. */
export function anchorTool(locale: Locale = 'en'): ToolDefinition {
  return {
    name: ANCHOR_TOOL,
    description: say(
      locale,
      'Keep the list of premises that must survive a compaction. content is one, as a full sentence.',
      '维护前提锚点清单，每次压缩后都会重申。content 是一条前提，写成完整的句子。',
    ),
    parameters: {
      type: 'object',
      properties: { action: { type: 'string', enum: ['list', 'add', 'remove'] }, content: { type: 'string' } },
      required: ['action'],
    },
  }
}

export function ourTools(locale: Locale): [recall: ToolDefinition, anchor: ToolDefinition] {
  return [recallTool(locale), anchorTool(locale)]
}

/** What answers our two tools. `args` is whatever the model passed, and neither method rejects. */
export interface HostTools {
  recall(args: unknown): Promise<RecallAnswer>
  anchor(args: unknown): Promise<AnchorAnswer>
}

/** Answers a model's call of either tool, as text. */
export async function callTool(tools: HostTools, tool: string, args: unknown): Promise<RecallAnswer> {
  if (isRecallTool(tool)) return tools.recall(args)
  if (tool !== ANCHOR_TOOL) return { text: `There is no tool ${JSON.stringify(tool)}.`, isError: true }
  const answer = await tools.anchor(args)
  return { text: JSON.stringify(answer), isError: !answer.ok }
}
