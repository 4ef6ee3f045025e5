import assert from "node:assert/strict";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";

const project = path.resolve("../..");

export const suggestion = ".suggest-widget.visible .monaco-list-row.focused";

/** These only clear the screen and keep the test's files as they are. Whatever bears on completion stays at VS Code's defaults. */
const userSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "security.workspace.trust.startupPrompt": "never",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "breadcrumbs.enabled": false,
  "editor.tabSize": 2,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
};

const offline = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

function onPath(program: string): string {
  const found = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((dir) => path.join(dir, program))
    .find((candidate) => fs.existsSync(candidate));
  assert.ok(found, `${program} is not on PATH`);
  return found;
}

/** conda-forge's wrapper script splits arguments again, so its entry point is run with the node beside it. */
function codeServer(): [string, ...string[]] {
  const wrapper = onPath("code-server");
  const bin = path.dirname(fs.realpathSync(wrapper));
  const entry = path.join(bin, "../share/code-server/out/node/entry.js");
  return fs.existsSync(entry) ? [path.join(bin, "node"), entry] : [wrapper];
}

async function addressOf(server: ChildProcess): Promise<string> {
  assert.ok(server.stdout);
  for await (const line of createInterface(server.stdout)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (address) {
      server.stdout.resume();
      return address[0];
    }
  }
  throw new Error("code-server ended before it listened");
}

/** Real VS Code with the packaged extension, on a copy of examples/. */
export class Workbench {
  private readonly home = fs.mkdtempSync(path.join(os.tmpdir(), "capi-ls-e2e-"));
  readonly folder = path.join(this.home, "examples");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  page!: Page;

  constructor() {
    fs.cpSync(path.join(project, "examples"), this.folder, { recursive: true });
    this.write("../data/User/settings.json", JSON.stringify(userSettings));
  }

  write(name: string, content: string, mode = 0o644): void {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode });
  }

  /** github is the address that stands in for GitHub's. */
  async start({ trusted, github }: { trusted: boolean; github?: string }): Promise<void> {
    const [program, ...args] = codeServer();
    args.push("--user-data-dir", path.join(this.home, "data"), "--extensions-dir", path.join(this.home, "extensions"));
    const homes = { XDG_CONFIG_HOME: this.home, XDG_DATA_HOME: this.home, CAPI_LS_CACHE: this.home };
    const env = { ...process.env, ...homes, EXTENSIONS_GALLERY: "{}", CAPI_LS_GITHUB_URL: github, GITHUB_TOKEN: "" };
    execFileSync(program, [...args, "--install-extension", path.join(project, "bin/capi-ls.vsix")], { env });
    args.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy");
    if (trusted) {
      args.push("--disable-workspace-trust");
    }
    // In a process group of its own, so that its extension host and capi-ls end with it.
    this.server = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const address = await addressOf(this.server);
    this.browser = await chromium.launch({ executablePath: onPath("chromium"), args: offline });
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 820 } });
    this.page.setDefaultTimeout(60_000);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.folder)}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Waits for an element that holds a text. */
  async see(selector: string, hasText: string | RegExp = ""): Promise<Locator> {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  /** VS Code drops a request that meets one of its own, or comes before the server is up, so a key may have to be pressed again. */
  async pressUntil(key: string, selector: string, hasText: string): Promise<void> {
    const wanted = this.page.locator(selector, { hasText }).first();
    for (let presses = 0; presses < 20 && !(await wanted.isVisible()); presses++) {
      await this.page.keyboard.press(key);
      await wanted.waitFor({ timeout: 3000 }).catch(() => undefined);
    }
    await wanted.waitFor();
  }

  async open(name: string): Promise<void> {
    await (await this.see(".explorer-folders-view .monaco-list-row", path.basename(name))).dblclick();
    await this.see(`.monaco-editor.focused[data-uri$="${name}"] .view-line`);
  }

  /** Puts the cursor just after the first occurrence of a text in a file as it is on disk. */
  async goTo(name: string, text: string): Promise<void> {
    await this.open(name);
    const content = fs.readFileSync(path.join(this.folder, name), "utf8");
    assert.ok(content.includes(text), `${text} is not in ${name}`);
    const lines = content.slice(0, content.indexOf(text) + text.length).split("\n");
    const [line, column] = [String(lines.length), String((lines.at(-1) ?? "").length + 1)];
    await this.page.keyboard.press("Control+g");
    await (await this.see(".quick-input-box input")).fill(`:${line}:${column}`);
    await this.see(".quick-input-list .monaco-list-row", `line ${line}`);
    await this.page.keyboard.press("Enter");
    await this.see(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  /** Types the start of something, and accepts the completion that it leads to. */
  async complete(typed: string, label: string): Promise<void> {
    await this.page.keyboard.type(typed);
    await this.pressUntil("Control+Space", suggestion, label);
    await this.choose(label);
  }

  async choose(label: string): Promise<void> {
    const chosen = await this.see(suggestion, label);
    await this.page.keyboard.press("Enter");
    await chosen.waitFor({ state: "hidden" });
  }

  async newLine(indentation: number): Promise<void> {
    for (const key of ["Escape", "Escape", "Control+Enter", "Shift+Home"]) {
      await this.page.keyboard.press(key);
    }
    await this.page.keyboard.insertText(" ".repeat(indentation));
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await (await this.see(".quick-input-box input")).fill(`>${command}`);
    await this.see(".quick-input-list .monaco-list-row.focused", command);
    await this.page.keyboard.press("Enter");
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.run("Developer: Reload Window");
    await loaded;
  }

  /** Saves to bin/screenshots. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(project, "bin/screenshots", `${name.replaceAll(/\W+/g, "-")}.png`) });
  }
}
