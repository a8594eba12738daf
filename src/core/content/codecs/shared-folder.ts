/** The first line of a text whose paths are short of a folder, such as `…/ = /srv/shop/`. */
const DEFINITION = /^(…[/\\]) = ([^\n]+)\n/

/** `folder/1`, and a step of later forms: the first line may say which folder `…/` stands for. */
export function restoreFolder(text: string): string {
  const [definition, sign, folder] = DEFINITION.exec(text) ?? []
  return definition && sign && folder ? text.slice(definition.length).split(sign).join(folder) : text
}
