import * as vscode from "vscode";

import type { Server } from "./server";

const withFetch = "Set Up and Download";
const withoutFetch = "Only Write the File";

/** Writes .capi-ls.yaml as `capi-ls init` does. Nothing is written or downloaded until the user has chosen. */
export class SetUp {
  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
  ) {}

  /** Asks once for each folder, and remembers that across sessions. */
  async offer(folder: string): Promise<void> {
    const key = `offered ${folder}`;
    if (this.state.get(key) !== undefined) {
      return;
    }
    await this.state.update(key, true);
    const question =
      "Some Cluster API objects go unchecked without their providers' schemas. Write .capi-ls.yaml from what the files show, " +
      "and download the schemas and charts that it names? “Cluster API: Set Up Workspace” does so later.";
    const choice = await vscode.window.showInformationMessage(question, withFetch, withoutFetch);
    await this.run(folder, choice).catch((error: unknown) => {
      void vscode.window.showErrorMessage(error instanceof Error ? error.message : String(error));
    });
  }

  /** Serves the workspace of the active file, or else a folder of the window. */
  async ask(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const folders = vscode.workspace.workspaceFolders ?? [];
    let target = document?.uri.scheme === "file" && document.languageId === "yaml" ? document.uri : undefined;
    target ??= (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
    if (target) {
      const title = "Write .capi-ls.yaml from what the files show";
      await this.run(target.toString(), await vscode.window.showQuickPick([withFetch, withoutFetch], { title }));
    }
  }

  private async run(target: string, choice: string | undefined): Promise<void> {
    if (choice !== undefined) {
      await this.server.execute("capi-ls.init", choice === withFetch ? [target, "fetch"] : [target]);
    }
  }
}
