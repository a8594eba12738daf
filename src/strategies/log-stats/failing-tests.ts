import { addTo, routineKind, stepKind } from '../../core/kit.js'
import type { Block } from './error-blocks.js'
import { bodyOf, type LogLine } from './lines.js'

/** Where failing tests are named, with all that they printed. The blocks may overlap. */
export function failingTests(lines: readonly LogLine[]): Block[] {
  const bodies = lines.map(bodyOf)
  return [...betweenStartAndVerdict(bodies), ...beforeVerdict(bodies), ...inReport(bodies), ...onConsole(bodies)]
}

/** Go, GoogleTest, XCTest, Surefire and Vitest say whose output follows. Tests that run side by side take turns. */
const TURN =
  /^(?:=== (?:RUN|CONT|NAME) +(\S+)|\[ RUN +\] (\S+)|Test [Cc]ase '([^']+)' started|(?:\[INFO\] )?Running ([\w$]+\.[\w.$]+)$|std(?:out|err) \| (.+))/
const VERDICT =
  /^\s*(?:--- (?:PASS|SKIP|FAIL): (\S+)|\[ +(?:OK|SKIPPED|FAILED) +\] ([^\s,]+)|Test [Cc]ase '([^']+)' (?:passed|skipped|failed)|(?:\[\w+\] )?Tests run: .{1,200} in (\S+)$|FAIL {2}(.+))/
const FAILED = /^\s*(?:--- FAIL|\[ +FAILED|FAIL )|' failed|<<< (?:FAILURE|ERROR)/
const END_OF_TURN = /^(?:=== PAUSE |(?:ok|FAIL)\s+\S+\s|PASS$|FAIL$| +[✓❯] |⎯{3})/
const CRASH = /^(?:panic: |fatal error: |signal: |exit status \d)|Segmentation fault/

const nameIn = (match: RegExpExecArray | null): string | undefined => match?.slice(1).find(Boolean)

function betweenStartAndVerdict(bodies: readonly string[]): Block[] {
  const failed: Block[][] = []
  const turns = new Map<string, Block[]>()
  let turn: { name: string; from: number } | undefined
  for (const [index, body] of bodies.entries()) {
    const [starting, judged, crashed] = [nameIn(TURN.exec(body)), nameIn(VERDICT.exec(body)), CRASH.test(body)]
    if (starting === undefined && judged === undefined && !crashed && !END_OF_TURN.test(body)) continue
    if (turn) addTo(turns, turn.name, { from: turn.from, to: index })
    // A test that brings the run down gets no verdict.
    const ended = judged ?? (crashed ? turn?.name : undefined)
    if (ended !== undefined) {
      if (crashed || FAILED.test(body)) failed.push(turns.get(ended) ?? [])
      turns.delete(ended)
    }
    const name = starting ?? (crashed ? turn?.name : undefined)
    turn = name === undefined ? undefined : { name, from: index }
  }
  return failed.flat()
}

const isPassed = (body: string): boolean => routineKind(body) !== undefined && stepKind(body) === undefined

/** Other runners name a test only when it is over, after what it printed. */
const LATE_FAILURE = /^\s*(?:--- FAIL: |not ok \d|FAILED(?: +\[ *\d+%\])?$|FAIL$|ERROR$)/
/** Linters and installers use these marks too, so they are a test's only among other tests. */
const CROSS = /^\s*[✕✗✖×] (?!\d+ problem)/
const EARLY_NAME = /^\S+::\S|^test \S+ \.\.\. |^test\w* \([\w.]+\) \.\.\. /
const OTHER_VERDICT = /^\s*(?:ok|PASSED|SKIPPED|PASS)$|^(?:FAIL|\?)\s/
const BEFORE_TESTS = /^(?:go: downloading | +Compiling \S+ v\d|##\[)/
/** With no other test this near, the lines above a verdict are not known to be the test's. */
const LONGEST_OUTPUT = 2000

function beforeVerdict(bodies: readonly string[]): Block[] {
  const blocks: Block[] = []
  // Node's runner prints what tests say ahead of their verdicts, so any of it may be the failing test's.
  const isUnattributed = bodies.some(body => /^ℹ fail [1-9]/.test(body))
  let [from, amongTests] = [0, isUnattributed]
  for (const [index, body] of bodies.entries()) {
    const failed = LATE_FAILURE.test(body) || (amongTests && CROSS.test(body))
    const passed = !failed && (OTHER_VERDICT.test(body) || isPassed(body))
    if (index - from <= LONGEST_OUTPUT) {
      if (failed) blocks.push({ from, to: index + 1 })
      else if (passed && isUnattributed && from < index) blocks.push({ from, to: index })
    }
    if (failed || passed || BEFORE_TESTS.test(body)) [from, amongTests] = [index + 1, failed || passed]
    else if (EARLY_NAME.test(body)) from = index
  }
  return blocks
}

/** How the report on one failing test opens, and the first line that is no longer part of it. */
const REPORTS: readonly (readonly [RegExp, RegExp])[] = [
  [/^_+ [^_ ].* _+$/, /^={3,} .* ={3,}$|^-{3,} (?:coverage|generated|benchmark)/], // pytest
  [/^---- \S.* std(?:out|err) ----$/, /^(?:failures|successes):$|^test result: /], // cargo
  [/^test\w* \([\w.]+\) \.\.\. (?:FAIL|ERROR)$/, /^test\w* \([\w.]+\)|^={70}$/], // unittest, as it runs
  [/^(?:FAIL|ERROR): \w+ \([\w.]+\)/, /^Ran \d+ tests? in /], // unittest
  [/^ *\d+\/\d+ Test +#\d+: .*\*\*\*/, /^ +Start +\d+: |^ *\d+\/\d+ Test +#|^\d+% tests passed/], // ctest
  [/^ {2}Failed \S.* \[[^\]]{1,20}\]$/, /^ {2}(?:Passed|Skipped) |^(?:Failed|Passed)! |^Test Run |^Total tests/], // dotnet
  [/^ {2}● (?!Console$)\S/, /^ ?\S/], // Jest
  [/^ {2}\d+\) \S/, /^ ?\S/], // Mocha, RSpec
]

function inReport(bodies: readonly string[]): Block[] {
  const blocks: Block[] = []
  let open: { from: number; end: RegExp } | undefined
  for (const [index, body] of bodies.entries()) {
    const end = REPORTS.find(([opening]) => opening.test(body))?.[1]
    if (open && (end || open.end.test(body) || body.startsWith('##['))) {
      blocks.push({ from: open.from, to: index })
      open = undefined
    }
    if (end) open = { from: index, end }
  }
  if (!open) return blocks
  // A report that never ends was cut off, by the end of the text or by another run.
  const { from } = open
  const next = bodies.findIndex((body, index) => index > from && isPassed(body))
  return [...blocks, { from, to: next === -1 ? bodies.length : next }]
}

/** Jest shows what a file's tests logged above the file's verdict, or under it as `● Console`. */
function onConsole(bodies: readonly string[]): Block[] {
  const blocks: Block[] = []
  let [from, underFailure] = [-1, false]
  for (const [index, body] of bodies.entries()) {
    if (from === -1 && (/^ {2}console\.\w+$/.test(body) || (underFailure && body === '  ● Console'))) from = index
    if (!/^ ?\S/.test(body)) continue
    const fails = /^ ?FAIL /.test(body)
    if (from !== -1 && (fails || underFailure)) blocks.push({ from, to: index })
    ;[from, underFailure] = [-1, fails]
  }
  return blocks
}
