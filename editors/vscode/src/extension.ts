import * as vscode from "vscode";

import { Previews } from "./previews";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Cluster API", { log: true });
  const status = new StatusItem();
  const running: Server = new Server(context, log, {
    onStatus(skipped) {
      status.showSkipped(skipped);
      previews.refresh();
    },
    onStopped: () => {
      status.showStopped();
    },
    openPreview: (uri, name) => previews.open(uri, name),
  });
  const previews: Previews = new Previews(running);
  server = running;
  context.subscriptions.push(
    log,
    status,
    previews,
    vscode.commands.registerCommand("capi-ls.openPreview", () => previews.openAtCursor()),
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
  await running.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
