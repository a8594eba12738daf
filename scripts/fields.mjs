// The page of fields, from the comments on the built types, so that it cannot drift from them.
import { join } from 'node:path'
import ts from 'typescript'

const LIB = join(import.meta.dirname, '../dist/lib')
const CONTRACT = 'core/contract/strategies'
const SECTIONS = {
  'Entry strategies': [
    [`${CONTRACT}/entry`, 'EntryInput'],
    [`${CONTRACT}/proposal`, 'ExcerptProposal', 'KeptLine'],
    [`${CONTRACT}/composer`, 'Draft', 'Sources', 'Source', 'Run'],
  ],
  'History strategies': [
    [`${CONTRACT}/history`, 'HistoryInput', 'HistoryEntry', 'ShownArgument', 'StubEdit', 'SpanEdit', 'SummaryEdit'],
    ['core/contract/item', 'Item', 'ToolCall'],
    ['kit/history', 'Segment'],
  ],
  'Anchor extractors': [[`${CONTRACT}/anchors`, 'AnchorInput', 'Passage', 'Candidate']],
}
const EVENTS = [
  ['core/contract/events/session', 'EventBody'],
  ['core/contract/events/history', 'RequestTokens'],
  ['core/contract/attempt', 'Attempt'],
]

export function fieldsPage() {
  const pathOf = file => join(LIB, `${file}.d.ts`)
  const files = [...Object.values(SECTIONS).flat(), ...EVENTS].map(([file]) => pathOf(file))
  const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, strict: true, types: [] })
  const checker = program.getTypeChecker()
  const about = symbol => ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s+/g, ' ')
  const typeNamed = (file, name) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(pathOf(file)))
    return checker.getDeclaredTypeOfSymbol(checker.getExportsOfModule(module).find(symbol => symbol.name === name))
  }
  const row = field => {
    const [declaration] = field.declarations
    const name = field.name + (declaration.parameters ? '()' : declaration.questionToken ? '?' : '')
    const type = declaration.type.getText().replaceAll('readonly ', '').replace(/\s+/g, ' ')
    return `| \`${name}\` | \`${type.replaceAll('|', '\\|')}\` | ${about(field)} |`
  }
  const table = (heading, type) => {
    const rows = type.getProperties().filter(({ name }) => name !== 'type')
    return [
      `### ${heading}`,
      about(type.symbol),
      ['| Field | Type | Meaning |', '|---|---|---|', ...rows.map(row)].join('\n'),
    ]
  }
  const tables = ([file, ...names]) => names.flatMap(name => table(name, typeNamed(file, name)))
  const events = typeNamed(...EVENTS[0]).types.flatMap(type =>
    table(`\`${checker.getTypeOfSymbol(type.getProperty('type')).value}\``, type),
  )
  const parts = [
    '# Fields',
    'What [strategies and sinks](extending.md) get and give. `npm run generate` makes this page from the types.',
    ...Object.entries(SECTIONS).flatMap(([heading, groups]) => [`## ${heading}`, ...groups.flatMap(tables)]),
    '## Events',
    'Each event also has its `type`, the format version `v`, and the time `at` in milliseconds since 1970. Later releases add types, so ignore those that you do not know.',
    ...events,
    ...EVENTS.slice(1).flatMap(tables),
  ]
  return `${parts.filter(Boolean).join('\n\n')}\n`
}
