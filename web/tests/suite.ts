// Gives each test a clean profile on the page, and fails it on any console error or request to another origin.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { BrowserContextOptions } from "playwright-core";
import { launch, serve, Visitor } from "./harness.ts";

export const site = await serve();
export const browser = await launch();

after(async () => {
  site.close();
  await browser.close();
});

/** Opens another clean profile, which has not been to the page yet. */
export type Arrive = (options?: BrowserContextOptions) => Promise<Visitor>;

export function visit(name: string, body: (visitor: Visitor, arrive: Arrive) => Promise<void>): void {
  test(name, async () => {
    const visitors: Visitor[] = [];
    const arrive: Arrive = async (options) => {
      const visitor = await Visitor.arrive(browser, site.url, options);
      visitors.push(visitor);
      return visitor;
    };
    try {
      const first = await arrive();
      await first.go();
      await body(first, arrive);
    } finally {
      for (const visitor of visitors) await visitor.page.context().close();
      assert.deepEqual(visitors.flatMap((visitor) => visitor.complaints), []);
    }
  });
}
