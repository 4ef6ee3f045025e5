import * as vscode from "vscode";

/** Shows in the status bar only when something goes unchecked, so that silence is never mistaken for a pass. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("capi-ls", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Cluster API";
  }

  showUnchecked(kinds: string[]): void {
    if (kinds.length === 0) {
      this.item.hide();
      return;
    }
    this.show(
      `$(info) Cluster API: ${String(kinds.length)} ${kinds.length === 1 ? "kind" : "kinds"} unchecked`,
      `No CRD is known for ${kinds.join(", ")}. Use the quick fix on the kind, or run "capi-ls schemas add".`,
      "workbench.actions.view.problems",
    );
  }

  showStopped(): void {
    this.show("$(error) Cluster API: stopped", "capi-ls is not running. Click for its log.", "capi-ls.showLog");
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
