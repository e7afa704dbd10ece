// Gives each test a clean profile on the page, and fails it on any console error or request to
// another origin.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { FIREFOX, launch, launchFirefox, serve, Visitor } from "./harness.ts";

export const site = await serve();

/** Chromium draws with SwiftShader, which needs no GPU. */
const SWIFTSHADER = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader"];
const LAUNCHERS = {
  Chromium: () => launch(),
  Firefox: launchFirefox,
  WebGPU: () =>
    launch([...SWIFTSHADER, "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]),
  "WebGL 2": () => launch([...SWIFTSHADER, "--disable-features=WebGPUService"]),
  "no GPU": () => launch(["--disable-gpu", "--disable-software-rasterizer"]),
};
const browsers = new Map<string, Promise<Browser>>();

after(async () => {
  site.close();
  for (const browser of browsers.values()) await (await browser).close();
});

/** Opens another clean profile, which has not been to the page yet. */
export type Arrive = (options?: BrowserContextOptions) => Promise<Visitor>;
type Body = (visitor: Visitor, arrive: Arrive) => Promise<void>;

async function run(
  engine: keyof typeof LAUNCHERS,
  body: Body,
  isFirstOnPage: boolean,
): Promise<void> {
  const browser = browsers.get(engine) ?? LAUNCHERS[engine]();
  browsers.set(engine, browser);
  const visitors: Visitor[] = [];
  const arrive: Arrive = async (options) => {
    const visitor = await Visitor.arrive(await browser, site.url, options);
    visitors.push(visitor);
    return visitor;
  };
  try {
    const first = await arrive();
    if (isFirstOnPage) await first.start();
    await body(first, arrive);
  } finally {
    for (const visitor of visitors) await visitor.page.context().close();
    const unprovoked = ({ complaints, provoked }: Visitor) =>
      complaints.filter((text) => !provoked.some((pattern) => pattern.test(text)));
    assert.deepEqual(visitors.flatMap(unprovoked), []);
  }
}

/** A test in Chromium, whose visitor has the example "Textured and lit" open. */
export function visit(name: string, body: Body): void {
  test(name, () => run("Chromium", body, true));
}

/** A test in a Chromium whose best graphics API is this. */
export function visitWith(api: "WebGPU" | "WebGL 2" | "no GPU", name: string, body: Body): void {
  test(`${name} (${api})`, () => run(api, body, true));
}

/**
 * The same test in Chromium and in Firefox. With `isOnPage` off, the visitor has yet to go to the
 * page.
 */
export function visitInBoth(name: string, body: Body, { isOnPage = true } = {}): void {
  test(`${name} (Chromium)`, () => run("Chromium", body, isOnPage));
  test(`${name} (Firefox)`, { skip: !FIREFOX && !process.env.CI && "no Firefox on PATH" }, () =>
    run("Firefox", body, isOnPage),
  );
}
