import type { SessionEvent } from '../../core/contract/events/session.js'
import { labelOf } from '../../core/conversation/call-label.js'
import type { Transcript } from '../../formats/transcripts/transcript.js'
import { type ReplayTools, replaySession, type SessionReplay } from '../replay/replay.js'
import { type Recorded, type StoryStep, storyOf } from './story.js'

/** Replays a recording, and keeps what is needed to tell it step by step. */
export async function replayStory(
  transcript: Transcript,
  tools: ReplayTools,
): Promise<{ replay: SessionReplay; story: StoryStep[] }> {
  const labels = new Map<string, string>()
  const missed: Recorded['missed'][number][] = []
  let events: readonly SessionEvent[] = []
  const replay = await replaySession(transcript, {
    ...tools,
    onNeeds(history, needs): void {
      for (const { key, call, item } of history) {
        const calls = call ? [call] : (item.calls ?? [])
        if (calls.length > 0 && !labels.has(key)) labels.set(key, calls.map(labelOf).join(', '))
      }
      missed.push(needs.map(([phrase, indexes]) => [phrase, indexes.flatMap(index => history[index]?.key ?? [])]))
    },
    onEnd(all): void {
      events = all
    },
  })
  return { replay, story: storyOf(events, { labels, missed }) }
}
