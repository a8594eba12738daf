/** In a file of its own, because code that runs from V8's cache cannot import, and is handed this function instead. */
export const importUrl = (url: string): Promise<Record<string, unknown>> => import(url)
