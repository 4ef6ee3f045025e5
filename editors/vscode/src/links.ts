import * as vscode from "vscode";

/** A file and a line in a comment of a preview, such as `classes/std.yaml:12`. */
const place = /[\w./-]+\.\w+:\d+/g;

/** Makes links of the places that a preview's comments name: its errors, and the patches that wrote its fields. */
export const placeLinks: vscode.DocumentLinkProvider = {
  async provideDocumentLinks(preview) {
    const source = vscode.Uri.parse(new URLSearchParams(preview.uri.query).get("uri") ?? "");
    const files = new Map<string, vscode.Uri | undefined>();
    const links: vscode.DocumentLink[] = [];
    for (let number = 0; number < preview.lineCount; number++) {
      const { text } = preview.lineAt(number);
      const comment = text.indexOf("# ");
      for (const { 0: written, index } of comment < 0 ? [] : text.matchAll(place)) {
        const [name = "", line = ""] = written.split(":");
        if (!files.has(name)) {
          files.set(name, await find(source, name));
        }
        const file = files.get(name);
        if (file && index > comment) {
          const range = new vscode.Range(number, index, number, index + written.length);
          links.push(new vscode.DocumentLink(range, file.with({ fragment: `L${line}` })));
        }
      }
    }
    return links;
  },
};

/** A name is relative to the file that is previewed, or else is that of one file in the window's folders. */
async function find(source: vscode.Uri, name: string): Promise<vscode.Uri | undefined> {
  const beside = vscode.Uri.joinPath(source, "..", name);
  try {
    await vscode.workspace.fs.stat(beside);
    return beside;
  } catch {
    const found = await vscode.workspace.findFiles(`**/${name}`, undefined, 2);
    return found.length === 1 ? found[0] : undefined;
  }
}
