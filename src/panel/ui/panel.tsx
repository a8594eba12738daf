import { type ReactElement, useEffect, useRef } from 'react'
import lists from './lists.css'
import frame from './panel.css'
import { Words } from './parts.js'
import { hrefOf, type Place, usePlace } from './place.js'
import plots from './plots.css'
import { SessionListPage } from './session-list.js'
import { SessionPage } from './session-page.js'
import { useStored } from './use-stored.js'
import { type Language, translator } from './words.js'

const STYLE = frame + lists + plots

interface Props {
  /** The host's or the browser's. A switch from it holds until that changes. */
  readonly language: Language
  /** The session that the host has open. */
  readonly current?: string | undefined
  readonly onClose?: () => void
}

export function Panel({ language: given, current, onClose }: Props): ReactElement {
  const [switched, setSwitched] = useStored('language')
  const language = (['en', 'zh'] as const).find(one => one === switched[given]) ?? given
  const [t, other] = [translator(language), language === 'zh' ? 'en' : 'zh']
  const place = usePlace()
  const session = place.session || (place.list ? undefined : current)
  const trail = useRef<{ list: Place; session?: string; hasBegun?: true }>({ list: { list: 'all' } }).current
  useEffect(() => {
    Object.assign(trail, { hasBegun: true }, session ? { session } : { list: { ...place, list: 'all' } })
  })
  return (
    <div className="dg-panel" lang={language}>
      <style>{STYLE}</style>
      <header>
        <h1>{t('title')}</h1>
        {session && <a href={hrefOf(trail.list)}>‹ {t('allSessions')}</a>}
        <button type="button" className="dg-language" lang={other} onClick={() => setSwitched(given, other)}>
          {other === 'zh' ? '中文' : 'English'}
        </button>
        {onClose && (
          <button type="button" aria-label={t('close')} onClick={onClose}>
            ✕
          </button>
        )}
      </header>
      <Words.Provider value={t}>
        {session ? (
          <SessionPage key={session} id={session} place={place} takesFocus={trail.hasBegun === true} />
        ) : (
          <SessionListPage place={place} left={trail.session} />
        )}
      </Words.Provider>
    </div>
  )
}
