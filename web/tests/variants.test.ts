// The verdict on a pinned variant, and sweeps.

import assert from "node:assert/strict";
import { sees } from "./harness.ts";
import { measured } from "./scenes.ts";
import { visit } from "./suite.ts";
import { jsonOf } from "./wire.ts";

visit("Compare says whether an edit computes the same, and what it costs", async (user) => {
  await user.choose("Examples", "Profile a transpose");
  await user.choose("Compare", "Pin this variant");
  const likeness = user.pane("isa").locator(".figures:not(.stale) .likeness");
  await user.edit("PAD 0", "PAD 1");
  await sees(likeness, /Same results.*Bank conflicts 15,872 → 0/);
  await user.reload();
  await sees(likeness, /Same results.*Bank conflicts 15,872 → 0/);

  await user.edit("tile[x][y]", "tile[y][x]");
  await sees(likeness, /Differs in .*transposed\[/);
  await likeness
    .getByRole("button", { name: /transpose.comp:/ })
    .first()
    .click();
  await user.pane("source").locator(".cm-line.selected").waitFor();

  await user.write("#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}");
  await user.choose("Compare", "Pin this variant");
  await sees(likeness, "Cannot tell");
});

visit("a sweep is set up, shared, downloaded and applied", async (user, arrive) => {
  await user.choose("Examples", "Profile a transpose");
  await user.choose("Panes", "Sweep");
  const sweep = user.pane("sweep");
  const rows = sweep.locator(".figures:not(.stale) tbody tr");
  await user.enter(sweep, "New axis", "PADDING=1");
  await sees(sweep.getByRole("alert"), "PADDING");
  await user.press(sweep, "Remove");
  await user.press(sweep, "+ PAD");
  await user.press(sweep, "+ wave");
  await user.enter(sweep, "Axis 1", 'PAD=0,1,-1+2,=HYPERLINK("x"),-1');
  await measured(sweep);
  assert.equal(await rows.count(), 10);
  await sees(rows.nth(0), "15,872");
  const vgprs = await rows.nth(1).locator("td").nth(3).innerText();
  await sees(user.pane("isa").locator(".statistics"), `${vgprs} vgprs`);
  await sees(rows.nth(6), "not compiled");
  await sees(sweep.locator(".sweep-plot .best"), "PAD=1");

  const csv = String(await user.download(() => user.press(sweep, "Download CSV"))).split("\n");
  assert.match(csv[0] ?? "", /^PAD,wave,vgprs,.*,lds_conflicts,error,note$/);
  assert.match(csv[1] ?? "", /^0,32,.*,15872,0,$/);
  assert.match(csv[5] ?? "", /^'-1\+2,32,.*,0,0,$/);
  assert.match(csv[7] ?? "", /^"'=HYPERLINK\(""x""\)",32,,/);
  // Rows of 31 overlap, so the results are wrong.
  assert.match(csv[9] ?? "", /^-1,32,.*,"buffer /);

  const table = await rows.allInnerTexts();
  const guest = await arrive();
  await guest.go(await user.share());
  await measured(guest.pane("sweep"));
  assert.deepEqual(await guest.pane("sweep").locator("tbody tr").allInnerTexts(), table);

  await user.press(sweep, "Apply PAD=1 wave=32");
  assert.deepEqual(await rows.allInnerTexts(), table);
  await sees(user.pane("profile").locator(".figures:not(.stale)"), /Bank conflicts 0 counted/);
  assert.match(jsonOf(await user.share()), /"defines":\[\["PAD","1"\]\].*"wave":32/);

  // The set-up outlasts its pane, but only a link that shows it holds it.
  await user.press(sweep, "Close the pane");
  assert.doesNotMatch(jsonOf(await user.share()), /HYPERLINK/);
  await user.reload();
  await user.choose("Panes", "Sweep");
  await measured(sweep);
  assert.deepEqual(await rows.allInnerTexts(), table);
});
