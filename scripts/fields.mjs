// The reference's fields and events, from the comments on the built types, so that they cannot drift from them.
import { join } from 'node:path'
import ts from 'typescript'

const LIB = join(import.meta.dirname, '../dist/lib')
const CONTRACT = 'core/contract/strategies'
const SECTIONS = {
  'Fields of entry strategies': [
    [`${CONTRACT}/entry`, 'EntryInput'],
    [`${CONTRACT}/proposal`, 'ExcerptProposal', 'KeptLine'],
    [`${CONTRACT}/composer`, 'Draft', 'Sources', 'Source', 'Run'],
  ],
  'Fields of history strategies': [
    [`${CONTRACT}/history`, 'HistoryInput', 'HistoryEntry', 'ShownArgument', 'StubEdit', 'SpanEdit', 'SummaryEdit'],
    ['core/contract/item', 'Item', 'ToolCall'],
    ['kit/history', 'Segment'],
  ],
  'Fields of anchor strategies': [[`${CONTRACT}/anchors`, 'AnchorInput', 'Passage', 'Candidate']],
}
const EVENTS = [
  ['core/contract/events/session', 'EventBody'],
  ['core/contract/events/history', 'RequestTokens'],
  ['core/contract/attempt', 'Attempt'],
]

export function fieldSections() {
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
  /** By its declaration, the first type that has listed a field. */
  const listedIn = new Map()
  const table = (heading, type) => {
    const fields = type.getProperties().filter(({ name }) => name !== 'type')
    const shared = new Map()
    const rows = fields.flatMap(field => {
      const first = listedIn.get(field.declarations[0])
      if (first) shared.set(first, [...(shared.get(first) ?? []), `\`${field.name}\``])
      else listedIn.set(field.declarations[0], heading)
      return first ? [] : [row(field)]
    })
    const also = [...shared].map(([first, names]) => `As in ${first}: ${names.join(', ')}.`)
    return [
      `### ${heading}`,
      [about(type.symbol), ...also].join(' '),
      rows.length > 0 && ['| Field | Type | Meaning |', '|---|---|---|', ...rows].join('\n'),
    ]
  }
  const tables = ([file, ...names]) => names.flatMap(name => table(name, typeNamed(file, name)))
  const eventTable = type => table(`\`${checker.getTypeOfSymbol(type.getProperty('type')).value}\``, type)
  return [
    ...Object.entries(SECTIONS).flatMap(([heading, groups]) => [`## ${heading}`, ...groups.flatMap(tables)]),
    '## Events',
    'Each event also has its `type`, the format version `v`, and the time `at` in milliseconds since 1970. Later releases add types, so ignore those that you do not know. Leave `inherited` events out of any sum.',
    ...typeNamed(...EVENTS[0]).types.flatMap(eventTable),
    ...EVENTS.slice(1).flatMap(tables),
  ].filter(Boolean)
}
