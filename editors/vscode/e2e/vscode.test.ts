import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import * as path from "node:path";
import { test, type TestContext } from "node:test";

import { suggestion, Workbench } from "./workbench";

const line = ".view-line";
const problem = ".markers-panel .monaco-list-row";
const toast = ".notification-toast";
const previewLine = `.monaco-editor[data-uri^="capi-ls-preview"] ${line}`;

/** Each step builds on the one before, so the first failure ends the test. It leaves a screenshot either way. */
function stepsOf(t: TestContext, code: Workbench): (name: string, run: () => Promise<void>) => Promise<void> {
  t.after(() => code.stop());
  return async (name, run) => {
    try {
      await run();
      t.diagnostic(`ok: ${name}`);
    } finally {
      await code.screenshot(name);
    }
  };
}

await test("the packaged extension edits a ClusterClass and its Clusters", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  await code.start({ trusted: true });
  const { keyboard } = code.page;

  await step("a pool with no bootstrap is fixed", async () => {
    await code.open("mistakes.yaml");
    await code.run("View: Focus Problems");
    const error = await code.see(problem, "add dataSecretName or a bootstrap ref");
    await code.goTo("mistakes.yaml", "      boot");
    await code.pressUntil("Control+.", ".action-widget .monaco-list-row.focused", "dataSecretName");
    await code.screenshot("the fixes of a pool");
    await keyboard.press("Enter");
    await code.see(line, "dataSecretName");
    await error.waitFor({ state: "detached" });
  });

  await step("a class is found from its Cluster", async () => {
    await code.goTo("cluster.yaml", "name: stand");
    await keyboard.press("F12");
    await code.see(".tab.active", "class.yaml");
    await code.see(".statusbar-item", "Ln 5, Col 9");
  });

  await step("the lens of a class lists its Clusters", async () => {
    await (await code.see(".codelens-decoration a", /3\sClusters/)).click();
    await code.see(".peekview-title", "(3)");
    await keyboard.press("Escape");
  });

  await step("a variable is renamed", async () => {
    await code.goTo("class.yaml", "{{ .aud");
    await keyboard.press("F2");
    await (await code.see(".rename-box input")).fill("auditLog");
    await keyboard.press("Enter");
    await code.see(line, ".auditLog.days");
    await code.open("cluster.yaml");
    await code.see(line, /name:\sauditLog/);
  });

  await step("the preview follows an edit of the class", async () => {
    await (await code.see(".codelens-decoration a", /Preview\sgenerated\sobjects/)).click();
    await code.see(previewLine, /cluster:\sproduction/);
    await code.goTo("class.yaml", "            cluster");
    await keyboard.insertText("Name");
    await code.see(previewLine, /clusterName:\sproduction/);
  });

  await step("a patch path is completed", async () => {
    await code.goTo("class.yaml", "path: /spec/template/spec/size");
    for (let left = "/size".length; left > 0; left--) {
      await keyboard.press("Backspace");
    }
    await code.see(problem, "/spec/template/spec");
    await keyboard.type("/");
    await code.see(suggestion, "size");
    await code.see(line, /matches\sstandard-worker/);
    await code.screenshot("the fields of a patch path");
    await keyboard.press("Enter");
    await code.see(line, /path:\s\/spec\/template\/spec\/size/);
  });

  await step("the preview outlasts a syntax error, a rename and a reload", async () => {
    await keyboard.insertText(": x");
    await code.see(previewLine, /class\.yaml:\d+\shas\sa\ssyntax\serror/);
    await code.see(`${previewLine} .detected-link`, /class\.yaml:\d+/);
    await code.see(previewLine, /clusterName:\sproduction/);
    for (let left = ": x".length; left > 0; left--) {
      await keyboard.press("Backspace");
    }
    await code.run("File: Save All Files");
    await code.see(".tab:not(.dirty)", "cluster.yaml");
    await (await code.see(".tab", "cluster.yaml")).click({ button: "middle" });
    fs.renameSync(path.join(code.folder, "cluster.yaml"), path.join(code.folder, "renamed.yaml"));
    await code.see(previewLine, /follows\srenamed\.yaml/);
    await code.reload();
    await code.see(previewLine, /clusterName:\sproduction/);
    code.write("renamed.yaml", fs.readFileSync(path.join(code.folder, "renamed.yaml"), "utf8").replace("value: west", "value: south"));
    await code.see(previewLine, /region:\ssouth/);
  });

  await step("a class is described, and a Cluster is started from it", async () => {
    await code.goTo("class.yaml", "name: stand");
    await (await code.see(".codelens-decoration a", "Describe")).click();
    await code.see(previewLine, /ClusterClass\s.*standard/);
    await code.goTo("class.yaml", "name: stand");
    await code.pressUntil("Control+.", ".action-widget .monaco-list-row.focused", "New Cluster of class standard");
    await keyboard.press("Enter");
    await code.see(line, /name:\snew-cluster/);
  });

  await step("the status bar counts what is skipped", async () => {
    fs.rmSync(path.join(code.folder, "toy-provider.yaml"));
    await code.see(".statusbar-item", /Cluster API: skipped \d+ objects without a CRD, .*Clusters? simulated in part/);
  });
});

await test("a Helm template is checked, completed and previewed", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  const header = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata:\n  name: {{ .Release.Name }}\n";
  code.write("Chart.yaml", "apiVersion: v2\nname: toys\nversion: 1.0.0\n");
  code.write("values.yaml", "size: small\n");
  code.write("templates/machine.yaml", `${header}spec:\n  size: {{ .Values.size }}\n  imgae: toy\n`);
  code.write(".vscode/settings.json", JSON.stringify({ "files.associations": { "**/templates/*.yaml": "helm" } }));
  await code.start({ trusted: true });
  const { keyboard } = code.page;

  await step("a typo in a template is fixed", async () => {
    await code.open("values.yaml");
    await (await code.see(".explorer-folders-view .monaco-list-row", "templates")).click();
    await code.goTo("templates/machine.yaml", "  img");
    await code.see(".statusbar-item", /^\s*helm\s*$/i);
    await code.pressUntil("Control+.", ".action-widget .monaco-list-row.focused", "image");
    await keyboard.press("Enter");
    await code.see(line, /image:\stoy/);
  });

  await step("a key is completed in a template", async () => {
    await code.newLine(2);
    await code.complete("diskG", "diskGiB");
    await code.choose("20"); // the default, in a list that opens by itself
    await code.newLine(2);
    await code.complete("maxP", "maxPrice");
    // Nothing marks that a list will not open. On a slow machine this can only pass wrongly, and never fail wrongly.
    await code.page.waitForTimeout(2000);
    assert.equal(await code.page.locator(suggestion).count(), 0, "a free value must not open a list of the file's words");
    await keyboard.insertText("low");
  });

  await step("a release is previewed", async () => {
    await (await code.see(".codelens-decoration a", /Preview\schart/)).click();
    await code.see(previewLine, /diskGiB:\s20/);
  });
});

await test("a chart is fetched, and its values are completed", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  const packed = path.join(code.folder, "..", "toys");
  const machine = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata: {name: toy}\n";
  code.write("../toys/Chart.yaml", "apiVersion: v2\nname: toys\nversion: 1.0.0\n");
  code.write("../toys/values.yaml", "size: small\nnodeImage: plain\n");
  code.write("../toys/templates/machine.yaml", `${machine}spec:\n  size: {{ .Values.size }}\n  image: {{ .Values.nodeImage }}\n`);
  const archive = execFileSync("tar", ["-cz", "-C", path.dirname(packed), "toys"]);
  const index = { apiVersion: "v1", entries: { toys: [{ apiVersion: "v2", name: "toys", version: "1.0.0", urls: ["toys-1.0.0.tgz"] }] } };
  const registry = createServer((request, response) => {
    response.end(request.url === "/index.yaml" ? JSON.stringify(index) : archive);
  }).listen(0, "127.0.0.1");
  t.after(() => {
    registry.close().closeAllConnections();
  });
  await once(registry, "listening");
  const repository = `http://127.0.0.1:${String((registry.address() as AddressInfo).port)}`;
  const charts = [{ repository, name: "toys", version: "1.0.0", values: ["prod.yaml"] }];
  code.write(".capi-ls.yaml", `version: 1\ncharts: ${JSON.stringify(charts)}\n`);
  code.write("prod.yaml", "size: huge");
  await code.start({ trusted: true });

  await step("the values are checked once the chart is fetched", async () => {
    await code.open("prod.yaml");
    await code.run("Cluster API: Set Up Workspace");
    await code.see(".quick-input-list .monaco-list-row.focused", "Set Up and Download");
    await code.page.keyboard.press("Enter");
    await code.run("View: Focus Problems");
    await code.see(problem, "huge");
  });

  await step("a key is completed in a values file", async () => {
    await code.goTo("prod.yaml", "size: huge");
    await code.newLine(0);
    await code.complete("nodeI", "nodeImage");
    await code.see(line, /nodeImage:/);
  });
});

await test("a ClusterClass is written from an empty file by completion", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  code.write("mine.yaml", "");
  await code.start({ trusted: true });
  const { keyboard } = code.page;

  await step("a class is begun", async () => {
    await code.open("mine.yaml");
    await code.complete("ClusterCl", "ClusterClass");
    await keyboard.insertText("mine");
    await keyboard.press("Tab");
    await code.complete("Kub", "KubeadmControlPlaneTemplate standard");
    await code.newLine(4);
    await code.complete("machineI", "machineInfrastructure");
    await code.complete("Toycontrol", "ToyMachineTemplate standard-control-plane");
    await keyboard.press("Control+End");
    await code.complete("Toy", "ToyClusterTemplate standard");
  });

  await step("a variable and a patch are added", async () => {
    await code.newLine(2);
    await code.complete("vari", "variables");
    await keyboard.insertText("zone");
    await keyboard.press("Tab");
    await code.choose("true"); // which moves on to the next tab stop
    await code.choose("string");
    await code.newLine(2);
    await code.complete("patc", "patches");
    await keyboard.insertText("placement");
    await keyboard.press("Tab");
    await code.complete("ToyCl", "ToyClusterTemplate of the cluster");
    await keyboard.press("Tab");
    await code.choose("add");
    await code.complete("", "/spec/template/spec/");
    await code.complete("tag", "tags");
    await code.newLine(8);
    await code.complete("valueF", "valueFrom");
    await code.complete("temp", "template");
    await code.complete("dict `zone` .z", "zone");
    await keyboard.insertText(" | toJson");
    await keyboard.press("Control+s");
    await code.see(".tab.active:not(.dirty)", "mine.yaml");
    const written = path.join(code.folder, "mine.yaml");
    assert.match(fs.readFileSync(written, "utf8"), /\n {10}template: '{{ dict `zone` \.zone \| toJson }}'$/);
    assert.match(execFileSync("dist/server/capi-ls", ["check", "--fail-on", "info", written], { encoding: "utf8" }), /1 object/);
  });
});

await test("a workspace is set up without a terminal", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  const asMaas = (toy: string): string => toy.replaceAll("Toy", "Maas").replaceAll("toy", "maas"); // whose CRDs are not built in
  const crds = asMaas(fs.readFileSync(path.join(code.folder, "toy-provider.yaml"), "utf8"));
  fs.rmSync(code.folder, { recursive: true });
  const header = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: MaasMachine\nmetadata: {name: a}\n";
  code.write("a.yaml", `${header}spec: {size: huge}\n`);
  let answer: RequestListener = (_, response) => response.writeHead(502).end();
  const github = createServer((request, response) => {
    answer(request, response);
  }).listen(0, "127.0.0.1");
  t.after(() => {
    github.close().closeAllConnections();
  });
  await once(github, "listening");
  await code.start({ trusted: true, github: `http://127.0.0.1:${String((github.address() as AddressInfo).port)}` });
  const fetchSchemas = async (): Promise<void> => {
    await code.goTo("a.yaml", "kind: Maa");
    await code.pressUntil("Control+.", ".action-widget .monaco-list-row.focused", "Fetch and pin");
    await code.page.keyboard.press("Enter");
  };

  await step("the offer writes the configuration", async () => {
    await code.open("a.yaml");
    await (await code.see(`${toast} .monaco-button`, "Only Write the File")).click();
    await code.see(line, /name:\smaas/);
  });

  await step("a fetch that fails shows one message", async () => {
    await code.reload();
    await fetchSchemas();
    await code.see(toast, "502");
    await code.run("Notifications: Show Notifications");
    const listed = ".notifications-center .notification-list-item";
    await code.see(listed, "502");
    assert.equal(await code.page.locator(listed, { hasText: /502|failed|Cluster API objects/ }).count(), 1);
    await code.run("Notifications: Clear All Notifications");
  });

  await step("a fetch that hangs is cancelled", async () => {
    const dropped = new Promise((resolve) => (answer = (_, response) => response.on("close", resolve)));
    await fetchSchemas();
    await (await code.see(".statusbar-item", "Fetching the schemas of maas")).click();
    await (await code.see(".notification-list-item .monaco-button", "Cancel")).click();
    await dropped;
    await code.see(".notification-list-item", "The download was cancelled");
    assert.equal(await code.page.locator(".notification-list-item .codicon-error").count(), 0);
  });

  await step("the command fetches what the configuration names", async () => {
    const releases = JSON.stringify([{ tag_name: "v1.0.0" }]);
    answer = (request, response) => response.end(request.url?.startsWith("/api/") ? releases : crds);
    await code.run("Cluster API: Set Up Workspace");
    await code.see(".quick-input-list .monaco-list-row.focused", "Set Up and Download");
    await code.page.keyboard.press("Enter");
    await code.see(".squiggly-error");
    assert.equal(await code.page.locator(`${toast} .codicon-error`).count(), 0);
  });
});

await test("an untrusted workspace cannot choose the server", async (t) => {
  const code = new Workbench();
  const step = stepsOf(t, code);
  const sign = path.join(code.folder, "own-server.ran");
  code.write("own-server", '#!/bin/sh\ntouch "$0.ran"\n', 0o755);
  code.write(".vscode/settings.json", JSON.stringify({ "capi-ls.serverPath": path.join(code.folder, "own-server") }));
  await code.start({ trusted: false });

  await step("the packaged server runs in restricted mode", async () => {
    await code.open("cluster.yaml");
    await code.see(".statusbar-item", "Restricted Mode");
    await code.see(".codelens-decoration a", /Preview/);
    await code.run("Cluster API: Preview Generated Objects");
    await code.see(previewLine, "ToyCluster");
    assert.equal(fs.existsSync(sign), false);
  });

  await step("the chosen server runs once it is trusted", async () => {
    await code.run("Workspaces: Manage Workspace Trust");
    await (await code.see(".workspace-trust-editor .monaco-button", /^Trust/)).click();
    await code.see(".statusbar-item", "Cluster API: stopped");
    assert.equal(fs.existsSync(sign), true);
  });
});
