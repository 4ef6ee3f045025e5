import * as vscode from "vscode";

import { placeLinks } from "./links";
import { previewCommand, type Server } from "./server";

const scheme = "capi-ls-preview";

/** What a preview shows, by the command of its lens: the server's command that gives the text, and the end of the tab's title. */
const kinds = new Map([
  [previewCommand, { source: "capi-ls.render", title: "(generated).yaml" }],
  ["capi-ls.describe", { source: "capi-ls.description", title: "(described).txt" }],
]);

export function opensPreview(command: string): boolean {
  return kinds.has(command);
}

interface Content {
  bytes: Buffer;
  mtime: number;
}

/**
 * Read-only documents of the objects that a Cluster generates, and of a class's description. A document's query says which.
 * They are a file system, since VS Code does not restore the tabs of a content provider when the window is reloaded.
 */
export class Previews implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;
  private readonly contents = new Map<string, Content>();
  private readonly registration: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.registration = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(scheme, this, { isReadonly: true, isCaseSensitive: true }),
      vscode.languages.registerDocumentLinkProvider({ scheme }, placeLinks),
      // A change of language, as when a tab is restored, is told of as a close too.
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.contents.delete(uri.toString())),
      this.changes,
    );
  }

  async open(command: string, uri: string, name: string): Promise<void> {
    const preview = vscode.Uri.from({
      scheme,
      path: `/${name.replaceAll("/", " ")} ${kinds.get(command)?.title ?? ""}`,
      query: new URLSearchParams({ command, uri, name }).toString(),
    });
    await vscode.window.showTextDocument(preview, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
  }

  async openAtCursor(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const lenses = editor ? await this.server.lenses(editor.document) : [];
    const previewable = lenses.filter((lens) => lens.command?.command === previewCommand);
    const chosen = previewable.findLast((lens) => lens.range.start.line <= (editor?.selection.active.line ?? 0)) ?? previewable[0];
    if (chosen) {
      await this.open(previewCommand, ...(chosen.command?.arguments as [string, string]));
    } else {
      void vscode.window.showInformationMessage("This file has no Cluster with a topology, and no build.");
    }
  }

  /** A preview keeps its text if the server stops meanwhile, which the status bar shows. */
  refresh(): void {
    for (const preview of this.contents.keys()) {
      this.load(vscode.Uri.parse(preview)).catch(() => undefined);
    }
  }

  private async load(preview: vscode.Uri): Promise<Content> {
    const query = new URLSearchParams(preview.query);
    const kind = kinds.get(query.get("command") ?? "");
    if (!kind || !preview.path.endsWith(kind.title)) {
      throw vscode.FileSystemError.FileNotFound(preview);
    }
    const bytes = Buffer.from((await this.server.execute(kind.source, [query.get("uri") ?? "", query.get("name") ?? ""])) as string);
    const old = this.contents.get(preview.toString());
    if (old?.bytes.equals(bytes)) {
      return old;
    }
    // VS Code reads a file again only if its time has moved on.
    const content = { bytes, mtime: Math.max(Date.now(), (old?.mtime ?? 0) + 1) };
    this.contents.set(preview.toString(), content);
    if (old) {
      this.changes.fire([{ type: vscode.FileChangeType.Changed, uri: preview }]);
    }
    return content;
  }

  private async contentOf(preview: vscode.Uri): Promise<Content> {
    return this.contents.get(preview.toString()) ?? (await this.load(preview));
  }

  async stat(preview: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, mtime } = await this.contentOf(preview);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length };
  }

  async readFile(preview: vscode.Uri): Promise<Uint8Array> {
    return (await this.contentOf(preview)).bytes;
  }

  readDirectory(): [] {
    return [];
  }

  /** Every change is told of, asked for or not. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  dispose(): void {
    this.registration.dispose();
  }
}

function refuse(preview: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(preview);
}
