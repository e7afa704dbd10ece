// The rules pane, and moving passes in the timeline.

import assert from "node:assert/strict";
import { sees, until } from "./harness.ts";
import { visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const SHADER = `#version 450
layout(location = 0) in vec2 v;
layout(location = 1) flat in int i;
layout(location = 0) out vec2 colour;
void main() {
  colour.x = sqrt(v.x * 2.0);
  colour.y = v.y * v.x + float(i * 8);
}`;

const start = (home: string, ...panes: (string | object)[][]) =>
  linkTo(home, { sources: [source("a.frag", SHADER)], view: { columns: columns(...panes) } });

visit("rules are written, judged, switched off and shared", async (user, arrive) => {
  await user.go(start(user.home, ["source"], ["rules"], ["nir"]));
  const pane = user.pane("rules");
  const nir = user.pane("nir");
  const editor = pane.getByLabel("Your rules");
  const own = pane.locator(".own");

  const shift = pane.locator(".built-in li", { hasText: "integer.mul_by_pow2" });
  await sees(shift, /fired 1 time a.frag:7/);
  await shift.getByRole("checkbox").uncheck();
  await sees(nir, "imul");
  await pane.getByLabel("Search rules").fill("mul_one");
  await until(async () => (await pane.locator(".built-in li").count()) === 2);

  await editor.fill("twice: fmul(a, 2) => fadd(a, a)");
  await sees(own, "write `2.0`");
  await sees(pane.locator("mark"), /^2$/);
  await editor.fill("twice: fmul(a, 2.0) => fadd(a, a)");
  await sees(own, /twice Holds.*fired 1 time a.frag:6/);
  await user.press(own, "diff of opt_algebraic");
  await sees(nir.locator(".added"), "fadd");

  await editor.fill("swap: fmul(a, b) => fmul(b, a)");
  await sees(own, "do not come to an end");
  await editor.fill("square: fmul(a, 2.0) => fmul(a, a)");
  await sees(own, "with a = 1.0 at 32 bits, the pattern gives 2.0 and the replacement 1.0");

  // The warning does not depend on the pane.
  await user.press(pane, "Close the pane");
  const guest = await arrive();
  await guest.go(await user.share());
  await sees(guest.page.locator(".banner.skipped"), "integer.mul_by_pow2");
  const banner = guest.page.locator(".banner.fault");
  await sees(banner, "the rule `square` is wrong");
  await guest.press(banner, "Show the rules");
  await guest.press(banner, "Switch off");
  await banner.waitFor({ state: "detached" });
  const kept = await guest.pane("rules").getByLabel("Your rules").inputValue();
  assert.equal(kept, "// square: fmul(a, 2.0) => fmul(a, a)");
});

visit("a pass is moved by button, key and drag, or refused with a reason", async (user) => {
  const pass = { name: "opt_fuse_ffma", run: 1 };
  await user.go(start(user.home, ["source"], [{ kind: "nir", timeline: true, pass }]));
  const nir = user.pane("nir");
  const list = nir.getByLabel("Passes", { exact: true });
  const row = (name: string) => list.locator("li", { hasText: name }).first();
  const banner = user.page.locator(".banner.skipped");
  const offered = () => nir.locator(".reorder[aria-busy=false]").waitFor();

  await offered();
  await row("opt_fuse_ffma").dragTo(row("lower_io"));
  await sees(nir.locator(".reorder"), /Refused.*not before lower_memory_model/);
  await row("opt_fuse_ffma").dragTo(row("opt_algebraic"));
  await sees(banner, "opt_fuse_ffma after opt_algebraic");
  await sees(list.locator("li.placed[aria-current]"), "opt_fuse_ffma");
  await user.reload();
  await offered();
  await user.press(nir, "Undo");
  await banner.waitFor({ state: "detached" });

  await offered();
  await user.press(nir, "Later");
  await sees(banner, /opt_fuse_ffma after opt_dce/);
  await list.press("+");
  await sees(banner, /opt_fuse_ffma after (\S+), opt_fuse_ffma\+1 after \1/);
  await list.press("Shift+ArrowDown");
  await sees(banner, /opt_fuse_ffma after (\S+), opt_fuse_ffma\+1 after (?!\1)/);
  await user.press(banner, "Reset the order");
  await banner.waitFor({ state: "detached" });
});
