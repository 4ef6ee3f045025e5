import * as path from "node:path";
import * as vscode from "vscode";
import {
  CodeLensRequest,
  ExecuteCommandRequest,
  LanguageClient,
  State,
  type CodeLens,
  type ExecuteCommandSignature,
  type Location,
} from "vscode-languageclient/node";
import type { SkipCount } from "./status";

export const previewCommand = "capi-ls.preview";

export interface Listener {
  onStatus(skipped: SkipCount[]): void;
  onStopped(): void;
  openPreview(uri: string, name: string): Promise<void>;
}

/** The capi-ls process, and the requests that the extension itself sends it. */
export class Server {
  private client: LanguageClient | undefined;
  private lastRestart = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly listener: Listener,
  ) {}

  /** Restarts run one after another, so that two quick changes of settings leave one process. */
  restart(): Promise<void> {
    this.lastRestart = this.lastRestart.then(async () => {
      await this.stop();
      await this.start();
    });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${String(error)}`);
    });
  }

  async render(uri: string, name: string): Promise<string> {
    return (await this.running().sendRequest(ExecuteCommandRequest.type, { command: "capi-ls.render", arguments: [uri, name] })) as string;
  }

  async lenses(document: vscode.TextDocument): Promise<CodeLens[]> {
    return (await this.running().sendRequest(CodeLensRequest.type, { textDocument: { uri: document.uri.toString() } })) ?? [];
  }

  private running(): LanguageClient {
    if (!this.client?.isRunning()) {
      throw new Error("capi-ls is not running. “Cluster API: Show Log” says why.");
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("capi-ls");
    const client = new LanguageClient(
      "capi-ls",
      "Cluster API",
      { command: this.program(settings), args: ["serve"] },
      {
        documentSelector: [
          ...["file", "untitled"].flatMap((scheme) => ["yaml", "json", "helm"].map((language) => ({ scheme, language }))),
          { scheme: "file", pattern: "**/templates/**/*.tpl" }, // without a Helm extension these are plain text
        ],
        outputChannel: this.log,
        initializationOptions: {
          crds: settings.get<string[]>("crds"),
          variables: settings.get<Record<string, string>>("variables"),
          statusNotifications: true,
          suggestCommand: "editor.action.triggerSuggest",
        },
        middleware: { executeCommand: (command, args, next) => this.execute(command, args as [string, string], next) },
      },
    );
    this.client = client;
    client.onNotification("capi-ls/status", (status: { skipped?: SkipCount[] }) => {
      this.listener.onStatus(status.skipped ?? []); // capi-ls.serverPath may name an older server
    });
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Running && newState !== State.Starting && this.client === client) {
        this.listener.onStopped();
      }
    });
    // The client has logged and shown the cause.
    await client.start().catch(() => {
      this.listener.onStopped();
    });
  }

  /** VS Code leaves out an untrusted workspace's serverPath. A relative one from the user would still run that workspace's file. */
  private program(settings: vscode.WorkspaceConfiguration): string {
    const chosen = settings.get<string>("serverPath", "");
    if (chosen !== "" && (vscode.workspace.isTrusted || path.isAbsolute(chosen))) {
      return chosen;
    }
    return this.context.asAbsolutePath(path.join("dist", "server", process.platform === "win32" ? "capi-ls.exe" : "capi-ls"));
  }

  private async execute(command: string, args: [string, string], next: ExecuteCommandSignature): Promise<unknown> {
    if (command === previewCommand) {
      return this.listener.openPreview(...args);
    }
    const result: unknown = await next(command, args);
    const editor = vscode.window.activeTextEditor;
    if (command === "capi-ls.users" && editor) {
      const locations = await this.running().protocol2CodeConverter.asReferences(result as Location[]);
      await vscode.commands.executeCommand("editor.action.showReferences", editor.document.uri, editor.selection.active, locations);
    }
    return result;
  }
}
