import * as vscode from "vscode";

import { previewCommand, type Server } from "./server";

const scheme = "capi-ls-preview";

/** Read-only documents of the objects that a Cluster generates. A document's query holds the Cluster's URI and name. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(scheme, this);

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(preview: vscode.Uri): Promise<string> {
    const query = new URLSearchParams(preview.query);
    return this.server.render(query.get("uri") ?? "", query.get("name") ?? "");
  }

  async open(uri: string, name: string): Promise<void> {
    const preview = vscode.Uri.from({ scheme, path: `/${name} (generated).yaml`, query: new URLSearchParams({ uri, name }).toString() });
    await vscode.window.showTextDocument(preview, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
  }

  async openAtCursor(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const lenses = editor ? await this.server.lenses(editor.document) : [];
    const previewable = lenses.filter((lens) => lens.command?.command === previewCommand);
    const chosen = previewable.findLast((lens) => lens.range.start.line <= (editor?.selection.active.line ?? 0)) ?? previewable[0];
    if (chosen) {
      await this.open(...(chosen.command?.arguments as [string, string]));
    } else {
      void vscode.window.showInformationMessage("This file has no Cluster with a topology.");
    }
  }

  refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === scheme) {
        this.changes.fire(uri);
      }
    }
  }

  dispose(): void {
    this.registration.dispose();
    this.changes.dispose();
  }
}
