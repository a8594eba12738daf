/** What MSBuild and xcodebuild print. Their lines have neither level nor time, and many look like code or paths. */

const XCODE_STEP =
  /^([A-Z][A-Za-z]+)(?:\\ \w+)* .{0,2000}\(in target '[^']{1,200}'[^)]{0,200}\)$|^(CompileC|CompileSwift(?:Sources)?|CompileXIB|CompileStoryboard|CompileAssetCatalog|Ld|Libtool|CodeSign|CpResource|CpHeader|CopySwiftLibs|ProcessInfoPlistFile|ProcessPCH|PhaseScriptExecution|GenerateDSYMFile) \S*(?:\/|normal|\\)/
const XCODE_DETAIL = /^ {4}(?:(export) \w+\\=|(builtin-\w+) |\/Applications\/Xcode[^/]{0,40}\/\S{1,300}\/([\w+-]+) )/
const MSBUILD_STEP =
  /^\s*(?:\d+(?::\d+)?>\s*)?(?:(Copying file from|Creating directory|Deleting file|Touching|Skipping target|Done [Bb]uilding (?:[Pp]roject|target)|Done executing task|Project|Target|Task) "|(Restored) .{1,400}proj \(|-{6} (Build|Rebuild All) started: |[\w.]+ (->) (?:[A-Z]:\\|\/).{1,400}\.(?:dll|exe|lib)$)/

/** The kind of step that a line announces or spells out. */
export function buildStep(line: string): string | undefined {
  const match = XCODE_STEP.exec(line) ?? XCODE_DETAIL.exec(line) ?? MSBUILD_STEP.exec(line)
  return match?.slice(1).find(group => group !== undefined)
}

const BANNER =
  /^(?:Microsoft \(R\) Build Engine|MSBuild version \d|Build started(?: \d| at |\.\.\.)|Build (?:succeeded|FAILED)\.$|Time Elapsed \d|={10} (?:Build|Rebuild All): |Command line invocation:$|Build settings from command line:$|=== BUILD TARGET |\*\* [A-Z ]+ (?:SUCCEEDED|FAILED) \*\*)/
const END_LINES = 15
const LEAST_STEPS = 10
const STEP_SHARE = 0.1

/** A tool's banner at either end and a few of its steps, or its steps all through the text. */
export function isBuildLog(lines: readonly string[], sample: readonly string[]): boolean {
  const steps = sample.filter(line => buildStep(line) !== undefined).length
  if (steps >= Math.max(LEAST_STEPS, sample.length * STEP_SHARE)) return true
  const ends = [...lines.slice(0, END_LINES), ...lines.slice(-END_LINES)]
  return steps > 0 && ends.some(line => BANNER.test(line.trimEnd()))
}
