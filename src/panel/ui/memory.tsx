import type { ReactElement } from 'react'
import type { Memory, RememberedLine } from '../model.js'
import { moment, whole } from './figures.js'
import { Problems, Prose, useWords } from './parts.js'
import { POLL_MS, useJson } from './use-json.js'

const TONES = { carried: 'good', 'left-out': 'amber', held: undefined } as const

export function MemoryTab({ session }: { session: string }): ReactElement {
  const t = useWords()
  // The lists are files, which change while the log does not.
  const { data, error } = useJson<Memory>('memory', { sessionId: session }, { again: () => POLL_MS })
  if (!data) return error ? <Problems error={error} /> : <p className="dg-empty">{t('loading')}</p>
  const texts = new Map(data.lines.map(({ id, text }) => [id, text]))
  return (
    <>
      <Problems error={error} problems={data.lists.flatMap(({ problem }) => problem ?? [])} />
      <div className="dg-title">
        <h3>{t('anchorLists')}</h3>
        <p className="dg-aside">
          <Prose text={t('addAnchor')} />
        </p>
      </div>
      <div className="dg-cards dg-anchors">
        {data.lists.map(({ scope, path, entries }) => (
          <div key={scope} className="dg-card">
            <h4>{t(`list-${scope}`)}</h4>
            <p>{path}</p>
            <ul>
              {entries.map(entry => (
                <li key={entry}>{entry}</li>
              ))}
            </ul>
            {entries.length === 0 && t('noEntries')}
          </div>
        ))}
      </div>
      <div className="dg-title">
        <h3>{t('carriedWords')}</h3>
      </div>
      {[data.hasGap && t('hasGap'), data.beyond > 0 && t('beyond', whole(data.beyond))].map(
        text =>
          text && (
            <p key={text} className="dg-notice" data-tone="amber">
              {text}
            </p>
          ),
      )}
      {data.lines.length === 0 && !data.hasGap && <p className="dg-empty">{t('nothingCarried')}</p>}
      <ol className="dg-words">
        {data.lines.map(line => (
          <Said key={line.id} line={line} texts={texts} />
        ))}
      </ol>
    </>
  )
}

function Said({ line, texts }: { line: RememberedLine; texts: ReadonlyMap<number, string> }): ReactElement {
  const t = useWords()
  const { voice, source, question, state, before } = line
  const who = source ?? t(voice === 'user' || voice === 'assistant' ? `voice-${voice}` : 'voice-other')
  const isReplaced = line.replacedBy.length > 0
  return (
    <li>
      <b className="dg-tag" data-tone={isReplaced ? undefined : TONES[state]}>
        {t(isReplaced ? 'replaced' : `state-${state}`)}
      </b>
      <div>
        <blockquote>{line.text}</blockquote>
        <small>
          {[`#${line.id}`, who, t('saidBefore', before.step, moment(before.at, t.language)), line.pinned && t('pinned')]
            .filter(Boolean)
            .join(' · ')}
        </small>
        {question && (
          <p>
            {t('inAnswerTo')} {question}
          </p>
        )}
        {(['replacedBy', 'seeAlso'] as const).flatMap(link =>
          line[link].map(id => (
            <p key={id}>
              {t(link)} #{id} {texts.get(id)}
            </p>
          )),
        )}
      </div>
    </li>
  )
}
