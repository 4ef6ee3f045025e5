import * as vscode from "vscode";

/** All that was not checked for one reason, in the words of the command line's summary. */
export interface SkipCount {
  summary: string;
  details: string[];
}

/** Shows in the status bar only when something goes unchecked, so that silence is never mistaken for a pass. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("capi-ls", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Cluster API";
  }

  showSkipped(skipped: SkipCount[]): void {
    if (skipped.length === 0) {
      this.item.hide();
      return;
    }
    this.show(
      `$(info) Cluster API: skipped ${skipped.map((count) => count.summary).join(", ")}`,
      skipped.flatMap((count) => count.details).join("\n"),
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
