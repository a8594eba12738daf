import { defineSink } from 'density-guard'

// Posts each premise warning as `{"text": …}`, which the incoming webhooks of Slack and Mattermost take.
// A warning quotes the conversation, so choose a channel that may read it.
export default defineSink({
  name: 'warning-webhook',
  options: {
    urlEnv: {
      type: 'string',
      default: 'DENSITY_WEBHOOK_URL',
      description: 'The variable that holds the URL, which is a secret.',
    },
  },
  async write(session, events, { options, readText }) {
    for (const event of events) {
      if (event.type !== 'premises-checked' || !event.warning) continue
      const url = process.env[options.urlEnv]
      if (!URL.canParse(url)) throw new Error(`${options.urlEnv} holds no URL`)
      // Unescaped, a quoted <!channel> would alert everyone.
      const text = `${session}\n${await readText(event.warning.text)}`
        .replaceAll('&', '&amp;')
        .replaceAll('<', '&lt;')
        .replaceAll('>', '&gt;')
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ text }),
        signal: AbortSignal.timeout(5000),
      })
      if (!response.ok) throw new Error(`the webhook answered with status ${response.status}`)
    }
  },
})
