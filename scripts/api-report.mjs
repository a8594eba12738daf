// The public surface as text: each type that an export reaches, and each command with its flags.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Command } from 'commander'
import ts from 'typescript'

const ROOT = join(import.meta.dirname, '..')
const COMMANDS = join(ROOT, 'dist/lib/cli/commands')

function types() {
  const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  const entries = Object.entries(exports).filter(([, target]) => target.types)
  const program = ts.createProgram(
    entries.map(([, target]) => join(ROOT, target.types)),
    { module: ts.ModuleKind.NodeNext, types: [] },
  )
  const [checker, printer] = [
    program.getTypeChecker(),
    ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed }),
  ]
  const reached = new Map()
  const reach = symbol => {
    const target = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol
    for (const declaration of target?.declarations ?? []) {
      const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration
      const file = statement.getSourceFile()
      if (
        statement.parent !== file ||
        program.isSourceFileDefaultLibrary(file) ||
        program.isSourceFileFromExternalLibrary(file) ||
        reached.has(statement)
      )
        continue
      reached.set(
        statement,
        printer.printNode(ts.EmitHint.Unspecified, statement, file).replace(/^(?:export )?(?:declare )?/, ''),
      )
      const visit = node =>
        void (ts.isIdentifier(node) ? reach(checker.getSymbolAtLocation(node)) : ts.forEachChild(node, visit))
      visit(statement)
    }
  }
  const lists = entries.map(([path, target]) => {
    const exported = checker.getExportsOfModule(
      checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, target.types))),
    )
    for (const symbol of exported) reach(symbol)
    return `# density-guard${path.slice(1)}\n\n${exported
      .map(({ name }) => name)
      .sort()
      .join('\n')}`
  })
  return [...lists, `# Their types\n\n${[...reached.values()].sort().join('\n')}`]
}

async function commands() {
  const program = new Command()
  for (const file of readdirSync(COMMANDS).filter(name => name.endsWith('.js'))) {
    const module = await import(pathToFileURL(join(COMMANDS, file)).href)
    for (const [name, add] of Object.entries(module)) if (name.startsWith('add')) add(program)
  }
  const lines = program.commands.map(command =>
    [`${command.name()} ${command.usage()}`, ...command.options.map(({ flags }) => flags)].join('\n    '),
  )
  return `# Commands\n\n${lines.sort().join('\n')}`
}

export async function apiReport() {
  const heading = 'Made by `npm run generate`. After a release, a change here may only add.'
  return `${[heading, ...types(), await commands()].join('\n\n')}\n`
}
