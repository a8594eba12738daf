import type { HistoryEntry } from '../core/kit.js'
import { perItem, wordsOfTool } from '../core/kit.js'
import { factsOf } from './result-facts.js'

/** By the words of a tool's name. A `task` alone starts a subagent, whose report is ordinary output. */
const SKILL_OR_PLAN_TOOL = /(?:^| )(?:skills?|lessons?|plan|planning|planner)(?: |$)|技能|计划/
const LIST_TOOL =
  /to ?dos?\b|todo|(?:^| )(?:goals?|checklist)(?: |$)|task (?:create|update|list|get|tracker)|(?:manage|update) tasks?|待办/
const SKILL_OR_PLAN_FILE =
  /(?:^|[/\\])(?:(?:skills?|plans?|lessons)[/\\].*\.mdx?|(?:skill|(?:[^/\\]*[._-])?plan|[^/\\]*计划)\.mdx?)$/i
const LIST_FILE = /(?:^|[/\\])(?:todos?|tasks|待办[^/\\]*)(?:\.(?:md|txt|org))$/i
const SKILL_OR_PLAN_TEXT =
  /^\W{0,40}(?:<(?:skill|proposed_plan|plan)[\w-]*[ >]|Base directory for this skill|(?:#+ )?(?:Loaded )?[Ss]kill: )/

/** A subagent was told to make one. */
const ASKS_FOR_PLAN = /"(?:(?:sub)?agent_?(?:type|name)?|role|mode)": ?"(?:[\w-]*[ :_-])?(?:plan|planner|architect)"/i

/**
 * A skill, a plan or a to-do list says how to go on. An agent follows it without quoting it, so nothing shows when it
 * is no longer needed, and it would not know to recall it.
 */
export const standingOf: (entry: HistoryEntry) => 'instructions' | 'list' | false = perItem(entry => {
  const { viewed, touched } = factsOf(entry)
  const [tool, files] = [wordsOfTool(entry.call?.tool ?? ''), [...viewed, ...touched]]
  if (SKILL_OR_PLAN_TOOL.test(tool) || files.some(path => SKILL_OR_PLAN_FILE.test(path))) return 'instructions'
  if (SKILL_OR_PLAN_TEXT.test(entry.item.text.slice(0, 200)) || ASKS_FOR_PLAN.test(entry.call?.args ?? ''))
    return 'instructions'
  return (LIST_TOOL.test(tool) || files.some(path => LIST_FILE.test(path))) && 'list'
})
