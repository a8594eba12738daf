import { type ReactElement, useRef, useState } from 'react'
import type { TextPage } from '../model.js'
import { whole } from './figures.js'
import { Pager, Problems, Prose, useWords } from './parts.js'
import { useJson } from './use-json.js'

interface Props {
  readonly session: string
  readonly stamp: string
  readonly decision: string
  readonly side: 'original' | 'rewrite'
}

/** One text of a decision, a page at a time. The line numbers are drawn by the style, so they are not copied. */
export function Text({ session, stamp, decision, side }: Props): ReactElement {
  const t = useWords()
  const [page, turn] = useState(1)
  const query = { sessionId: session, decision, side, page: String(page) }
  const { data, error } = useJson<TextPage>('text', query, { stamp, keep: true })
  const lines = (data?.text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((text, nth) => ({
    text,
    number: (data?.firstLine ?? 1) + nth,
  }))
  return (
    <>
      <div className="dg-text" data-side={side}>
        <h4>
          {t(side)} {data?.status === 'found' && <small>{t('lineCount', whole(data.lines))}</small>}
        </h4>
        <Problems error={error} />
        {data?.status === 'found' ? (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          <pre key={data.page} tabIndex={0}>
            {lines.map(({ text, number }) => (
              <span key={number} data-line={number}>
                {text}
              </span>
            ))}
          </pre>
        ) : (
          !error && (
            <p className="dg-aside">
              <Prose text={t(data?.status ?? 'loading')} />
            </p>
          )
        )}
        {data && <Pager of={t(side)} page={data.page} pages={data.pages} turn={turn} />}
      </div>
      {side === 'original' && data?.command && <Command command={data.command} needsPassword={data.needsPassword} />}
    </>
  )
}

function Command({ command, needsPassword }: { command: string; needsPassword: boolean }): ReactElement {
  const t = useWords()
  const code = useRef<HTMLElement>(null)
  const [copied, setCopied] = useState(false)
  const copy = (): void => {
    // A page without TLS on another machine has no clipboard. There the command is at least selected.
    if (code.current) getSelection()?.selectAllChildren(code.current)
    navigator.clipboard?.writeText(command).then(
      () => setCopied(true),
      () => setCopied(false),
    )
  }
  return (
    <p className="dg-command">
      <code ref={code}>{command}</code>
      <button type="button" onClick={copy}>
        {t(copied ? 'copied' : 'copy')}
      </button>
      {needsPassword && (
        <small>
          <Prose text={t('needsPassword')} />
        </small>
      )}
    </p>
  )
}
