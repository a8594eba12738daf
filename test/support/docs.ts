import { readdirSync, readFileSync } from 'node:fs'
import MarkdownIt from 'markdown-it'
import { ROOT } from './cli.js'

export const PAGES = [
  'README.md',
  'README.zh.md',
  ...readdirSync(`${ROOT}docs`).flatMap(name => (name.endsWith('.md') ? [`docs/${name}`] : [])),
]

const textOf = (page: string) => readFileSync(`${ROOT}${page}`, 'utf8')

/** A second-level section, with its heading. */
export function sectionOf(page: string, title: string) {
  const section = textOf(page)
    .split(/^(?=## )/m)
    .find(part => part.startsWith(`## ${title}\n`))
  if (!section) throw new Error(`${page} has no section "${title}"`)
  return section
}

export function partsOf(page: string) {
  const tokens = new MarkdownIt({ html: true }).parse(textOf(page), {})
  const inline = tokens.flatMap(token => token.children ?? [])
  return {
    headings: tokens.flatMap(({ type, tag }, at) =>
      type === 'heading_open' ? [{ tag, title: tokens[at + 1].content }] : [],
    ),
    blocks: tokens.flatMap(({ type, info, content }) => (type === 'fence' ? [{ language: info, content }] : [])),
    spans: inline.flatMap(({ type, content }) => (type === 'code_inline' ? [content] : [])),
    links: inline.flatMap(token => token.attrGet('href') ?? token.attrGet('src') ?? []).map(decodeURI),
    prose: inline.flatMap(({ type, content }) => (type === 'text' ? [content] : [])).join(' '),
  }
}
