// Serves dist/ under a sub-path, and drives it in a browser as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join, resolve } from "node:path";
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  firefox,
  type Locator,
  type Page,
} from "playwright-core";
import sirv from "sirv";

export const ROOT = resolve(import.meta.dirname, "../..");
export const EXAMPLES = join(ROOT, "assets/examples");
export const SITE = process.env.SITE ?? join(ROOT, "dist");
const SUB_PATH = "/some/folder";
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

export const example = (name: string) => readFileSync(join(EXAMPLES, name), "utf8");

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Runs the native command line, which is the reference for the page's bytes. */
export function shaderscope(...args: string[]): string {
  return execFileSync(join(ROOT, "target/debug/shaderscope"), args, {
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
}

export interface Site {
  url: string;
  /** From now on the server never answers, or answers with this status. */
  fail(how: "hang" | number): void;
  close(): void;
}

/** `folder` is asked for on every request, so that a test can publish a new release. */
export async function serve(folder = () => SITE): Promise<Site> {
  let failure: "hang" | number | undefined;
  const server = createServer((request, response) => {
    if (failure) return void (failure === "hang" || response.writeHead(failure).end());
    // Somebody's own page, with the HTML that follows the question mark.
    const html = request.url?.split("/course?")[1];
    if (html)
      return void response
        .writeHead(200, { "content-type": "text/html" })
        .end(`<link rel=icon href="data:,">${decodeURIComponent(html)}`);
    if (!request.url?.startsWith(`${SUB_PATH}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(SUB_PATH.length);
    sirv(folder(), { dev: true })(request, response);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}/`;
  return { url, fail: (how) => (failure = how), close: () => server.close().closeAllConnections() };
}

export function launch(args: string[] = []): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");
  if (!executablePath && !existsSync(chromium.executablePath())) {
    console.log("Installing Chromium for the browser tests (once)");
    execFileSync(process.execPath, [
      join(ROOT, "web/node_modules/playwright-core/cli.js"),
      "install",
      "chromium",
    ]);
  }
  return chromium.launch({ executablePath, args });
}

export const FIREFOX = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");

/**
 * The Firefox that is installed, over WebDriver BiDi. Playwright 1.66 sends it a command that
 * version 153 lacks.
 */
export function launchFirefox(): Promise<Browser> {
  // The driver's clicks do not reach a frame that has a process of its own.
  const firefoxUserPrefs = {
    "dom.events.testing.asyncClipboard": true,
    "fission.webContentIsolationStrategy": 0,
  };
  return firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, firefoxUserPrefs });
}

/** One browser profile with the page open in it. */
export class Visitor {
  constructor(
    readonly page: Page,
    readonly home: string,
    /** Console errors, exceptions, and requests to other origins. */
    readonly complaints: string[] = [],
    /** The complaints that a test provokes on purpose. */
    readonly provoked: RegExp[] = [],
  ) {
    page.setDefaultTimeout(PATIENCE_MS);
    // The page asks before it is left with unsaved work.
    page.on("dialog", (dialog) => void dialog.accept());
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on(
      "console",
      (message) => message.type() === "error" && this.complaints.push(message.text()),
    );
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(home).origin)
        this.complaints.push(`requested ${request.url()}`);
    });
  }

  static async arrive(
    browser: Browser,
    home: string,
    options: BrowserContextOptions = {},
  ): Promise<Visitor> {
    const context = await browser.newContext({
      viewport: { width: 1600, height: 1000 },
      permissions:
        browser.browserType() === chromium ? ["clipboard-read", "clipboard-write"] : undefined,
      serviceWorkers: "block",
      ...options,
    });
    return new Visitor(await context.newPage(), home);
  }

  get isFirefox(): boolean {
    return this.page.context().browser()?.browserType() === firefox;
  }

  async go(url = this.home, state = "ready"): Promise<void> {
    await this.page.goto(url);
    await this.settle(state);
  }

  /** Opens the example that most tests work on: it has a texture, uniforms and a branch. */
  async start(): Promise<void> {
    await this.go();
    await this.choose("Examples", "Textured and lit");
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settle();
  }

  /** Another tab of the same profile. */
  async openTab(): Promise<Visitor> {
    return new Visitor(
      await this.page.context().newPage(),
      this.home,
      this.complaints,
      this.provoked,
    );
  }

  /** Waits until the page has reacted to the last action and the compiler has answered. */
  async settle(state = "ready"): Promise<void> {
    const frame = () =>
      this.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
    await frame();
    await this.page.waitForSelector("body:not([data-state=compiling])", { state: "attached" });
    await frame();
    const found = await this.page.getAttribute("body", "data-state");
    if (found === "compiling") return this.settle(state);
    assert.equal(
      found,
      state,
      (await this.page.locator(".diagnostics, .notice").allInnerTexts()).join("\n"),
    );
  }

  /** Waits until the fast worker is ready to take over from the small one. */
  async warmUp(): Promise<void> {
    await this.page.waitForSelector("body[data-runner=warm]", { state: "attached" });
  }

  pane(kind: string): Locator {
    return this.page.locator(`[data-pane=${kind}]`).first();
  }

  async listing(kind: string): Promise<string> {
    return (await this.pane(kind).locator(".rows").textContent()) ?? "";
  }

  outputs(): Promise<string[]> {
    return Promise.all(["nir", "aco", "clauses", "isa"].map((kind) => this.listing(kind)));
  }

  /** The whole of a pane's text, however long, by its Copy button. */
  async copy(kind: string): Promise<string> {
    return this.clipboardAfter(() => this.pane(kind).getByLabel("Copy", { exact: true }).click());
  }

  async clipboardAfter(action: () => Promise<unknown>): Promise<string> {
    const read = () => this.page.evaluate<string>("navigator.clipboard.readText()");
    await this.page.evaluate("navigator.clipboard.writeText('')");
    await action();
    await until(async () => (await read()) !== "");
    return read();
  }

  async write(text: string, state = "ready"): Promise<void> {
    await this.pane("source").locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    // Firefox's driver inserts text by editing the DOM, which leaves an empty line of a selection
    // behind.
    if (this.isFirefox) await this.page.keyboard.press("Delete");
    await this.page.keyboard.insertText(text);
    await this.settle(state);
  }

  async edit(old: string, replacement: string, state = "ready"): Promise<void> {
    const text = await this.copy("source");
    assert.ok(text.includes(old), `the source lacks ${old}`);
    await this.write(text.replace(old, replacement), state);
  }

  async paste(text: string): Promise<void> {
    await this.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
    await this.pane("source").locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  async drop(name: string, content: string | Buffer): Promise<void> {
    const bytes = JSON.stringify([...Buffer.from(content)]);
    const dataTransfer = await this.page.evaluateHandle(
      `(() => { const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(${bytes})], ${JSON.stringify(name)}));
          return transfer; })()`,
    );
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }

  async menu(name: string): Promise<Locator> {
    const menu = this.page.locator(`[data-menu="${name}"]`);
    if ((await menu.getAttribute("open")) === null) await menu.locator("summary").click();
    await menu.locator(".panel > *").first().waitFor();
    return menu;
  }

  async choose(menu: string, item: string, state = "ready"): Promise<void> {
    await (await this.menu(menu)).getByRole("button", { name: item }).first().click();
    await this.settle(state);
  }

  /** Picks the option that starts with `text` in the drop-down list with this label. */
  async pick(within: Locator | Page, label: string, text: string, state = "ready"): Promise<void> {
    const list = within.getByLabel(label, { exact: true });
    // Some options come with a worker's answer.
    let index = -1;
    await until(async () => {
      const options = await list.locator("option").allTextContents();
      index = options.includes(text)
        ? options.indexOf(text)
        : options.findIndex((option) => option.startsWith(text));
      return index >= 0;
    }, `${label} has no ${text}`);
    await list.selectOption({ index });
    await this.settle(state);
  }

  async press(within: Locator | Page, name: string, state = "ready"): Promise<void> {
    await within.getByRole("button", { name, exact: true }).first().click();
    await this.settle(state);
  }

  /** Selects the first line that holds the text, by the pane's own search. */
  async find(kind: string, text: string): Promise<Locator> {
    const pane = this.pane(kind);
    const field = pane.getByLabel("Find in this pane");
    if (!(await field.isVisible())) await pane.getByLabel("Find", { exact: true }).click();
    await field.fill(text);
    await field.press("Enter");
    await this.settle();
    return pane.locator(".row.selected");
  }

  /** Types a number into a field and confirms it. */
  async enter(within: Locator, label: string | RegExp, value: string): Promise<void> {
    await within.getByLabel(label, { exact: true }).first().press("ControlOrMeta+a");
    await this.page.keyboard.type(value);
    await this.page.keyboard.press("Enter");
  }

  async share(): Promise<string> {
    const link = await this.clipboardAfter(() => this.menu("Share"));
    await this.page.keyboard.press("Escape");
    return link;
  }

  async download(action: () => Promise<unknown>): Promise<Buffer> {
    if (this.isFirefox) return this.offeredFile(action);
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return readFile(await download.path());
  }

  /**
   * Firefox's driver reports no downloads, so this reads the file as the page hands it to the
   * browser.
   */
  private async offeredFile(action: () => Promise<unknown>): Promise<Buffer> {
    await this.page.evaluate(`void (window.offered = new Promise((resolve) => {
      const create = URL.createObjectURL;
      URL.createObjectURL = (blob) => (resolve(blob), (URL.createObjectURL = create)(blob));
    }))`);
    await action();
    return Buffer.from(
      await this.page.evaluate<number[]>(
        "offered.then(async (blob) => [...new Uint8Array(await blob.arrayBuffer())])",
      ),
    );
  }
}

export async function until(
  isTrue: () => Promise<boolean>,
  failure = `never came true: ${String(isTrue)}`,
): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await isTrue());) {
    assert.ok(Date.now() < deadline, failure);
    await new Promise((wake) => setTimeout(wake, 50));
  }
}

/** Waits for an element whose text matches. */
export async function sees(locator: Locator, text: string | RegExp): Promise<void> {
  await locator.filter({ hasText: text }).first().waitFor();
}
