import * as path from "node:path";
import * as vscode from "vscode";
import {
  CodeLensRequest,
  CompletionRequest,
  ExecuteCommandRequest,
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
  State,
  type CodeLens,
  type Location,
} from "vscode-languageclient/node";
import type { SkipCount } from "./status";

export const previewCommand = "capi-ls.preview";
export const suggestCommand = "capi-ls.suggest";

/** The capi-ls/status notification. An older server, which capi-ls.serverPath may name, sends less. */
interface Status {
  skipped?: SkipCount[];
  setUp?: string;
}

export interface Listener {
  onStatus(status: Status): void;
  onStopped(): void;
  /** Returns undefined for a command that is left to the server. */
  takeCommand(command: string, uri: string, name: string): Promise<void> | undefined;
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

  /** Leaves it to the caller to show a failure. The client library would show it, and then throw it to be shown again. */
  async execute(command: string, args: string[]): Promise<unknown> {
    const client = await this.running();
    try {
      return await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
    } catch (error) {
      if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled) {
        return undefined; // the user has stopped it, which is no failure
      }
      throw error;
    }
  }

  async lenses(document: vscode.TextDocument): Promise<CodeLens[]> {
    const client = await this.running();
    return (await client.sendRequest(CodeLensRequest.type, { textDocument: { uri: document.uri.toString() } })) ?? [];
  }

  async hasCompletions(document: vscode.TextDocument, position: vscode.Position): Promise<boolean> {
    const client = await this.running();
    const cursor = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    const found = await client.sendRequest(CompletionRequest.type, cursor);
    return Array.isArray(found) && found.length > 0;
  }

  private async running(): Promise<LanguageClient> {
    await this.lastRestart;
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
          variables: settings.get<Record<string, string | number | boolean>>("variables"),
          statusNotifications: true,
          // A remote window's watcher starts seconds late, so on Linux the server watches too. On macOS that would take a
          // descriptor for each file, and on Windows it would lock folders.
          reportsAllChanges: process.platform !== "linux",
          suggestCommand,
        },
        middleware: { executeCommand: (command, args) => this.executeForUser(command, args as [string, string]) },
      },
    );
    this.client = client;
    client.onNotification("capi-ls/status", (status: Status) => {
      this.listener.onStatus(status);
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

  private async executeForUser(command: string, args: [string, string]): Promise<unknown> {
    const result = await (this.listener.takeCommand(command, ...args) ?? this.execute(command, args));
    const editor = vscode.window.activeTextEditor;
    if (command === "capi-ls.users" && editor) {
      const locations = await (await this.running()).protocol2CodeConverter.asReferences(result as Location[]);
      await vscode.commands.executeCommand("editor.action.showReferences", editor.document.uri, editor.selection.active, locations);
    }
    return result;
  }
}
