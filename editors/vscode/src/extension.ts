import * as path from "node:path";

import * as vscode from "vscode";

import { opensPreview, Previews } from "./previews";
import { Server, suggestCommand } from "./server";
import { SetUp } from "./setup";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Cluster API", { log: true });
  const status = new StatusItem();
  const running: Server = new Server(context, log, {
    onStatus({ skipped, setUp: folder }) {
      status.showSkipped(skipped ?? []);
      previews.refresh();
      if (folder !== undefined) {
        void setUp.offer(folder);
      }
    },
    onStopped: () => {
      status.showStopped();
    },
    takeCommand: (command, uri, name) => (opensPreview(command) ? previews.open(command, uri, name) : undefined),
  });
  // A restored preview is read as soon as its file system is there, and waits for this start.
  const started = running.restart();
  const previews: Previews = new Previews(running);
  const setUp: SetUp = new SetUp(running, context.workspaceState);
  server = running;
  // Some remedies take a pipe, and so the command itself. One that the user has installed comes first.
  context.environmentVariableCollection.append("PATH", path.delimiter + context.asAbsolutePath(path.join("dist", "server")));
  context.subscriptions.push(
    log,
    status,
    previews,
    vscode.commands.registerCommand("capi-ls.openPreview", () => previews.openAtCursor()),
    vscode.commands.registerCommand("capi-ls.setUp", () => setUp.ask()),
    vscode.commands.registerCommand(suggestCommand, () => suggestIfAny(running)),
    vscode.commands.registerCommand("capi-ls.restart", () => running.restart()),
    vscode.commands.registerCommand("capi-ls.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("capi-ls")) {
        await running.restart();
      }
    }),
  );
  await started;
}

/** Where the server has nothing to offer, VS Code would fill the list with the words of the open files. */
async function suggestIfAny(running: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    return;
  }
  const { document, selection } = editor;
  const { version } = document;
  if ((await running.hasCompletions(document, selection.active)) && document.version === version) {
    await vscode.commands.executeCommand("editor.action.triggerSuggest");
  }
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
