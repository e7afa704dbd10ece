// The register budget, and the pictures of dominators, dependences and interference.

import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

const PRESSURE = "Register pressure";

async function openAt(user: Visitor, link: string): Promise<Visitor> {
  const other = await user.openTab();
  await other.go(link);
  return other;
}

visit("a budget is dragged down, and each spill leads to its code", async (user) => {
  await user.choose("Examples", PRESSURE);
  const pane = user.pane("registers");
  const slider = pane.getByRole("slider", { name: "VGPR budget" });

  await slider.fill("24");
  await sees(user.page.locator(".banner"), "Register budget: 24 VGPRs");
  await slider.press("ArrowLeft");
  await sees(pane, "the line is the budget, 23");
  await sees(
    pane.locator(".decisions"),
    /the demand was \d+ VGPRs, with room for 2[0-3]\. Its next/,
  );
  await until(async () => {
    const reload = pane.locator(".decisions li").filter({ hasText: "Reload" }).first();
    await reload.getByRole("button", { name: "Its code" }).click();
    await user.settle();
    const selected = await user.pane("aco").locator(".row.selected").allInnerTexts();
    return selected.some((line) => line.includes("scratch_load"));
  });

  await slider.press("Home");
  await sees(pane.locator(".diagnostics"), /1 VGPR is too small .* least that works is \d+ VGPRs/);
  await user.press(pane, "Use the least that works");
  await sees(pane.locator(".decisions"), /\d+ spills, \d+ reloads/);

  const other = await openAt(user, await user.share());
  await sees(other.pane("registers").locator(".decisions"), /\d+ spills/);
  await other.press(other.page, "Lift the budget");
  await other.pane("registers").locator(".decisions").waitFor({ state: "detached" });
});

visit("the pictures follow the selection, and travel in links", async (user) => {
  await user.choose("Examples", "Mandelbrot");
  for (const name of ["NIR", "ACO"]) await user.choose("Panes", name);
  const nir = user.pane("nir");
  await user.pick(nir, "View", "Dominators");
  await nir.locator(".shape.looping").first().dispatchEvent("click");
  await sees(nir.locator(".caption"), /immediate dominator .* Its frontier is/);
  await nir.locator(".shape.frontier").first().waitFor();
  await user.pane("isa").locator(".row.related").first().waitFor();

  const aco = user.pane("aco");
  await user.pick(aco, "View", "Interference");
  await sees(aco.locator(".caption"), "Colours are registers");
  await user.pick(aco, "Register file", "SGPRs");
  await sees(aco.locator(".shape"), /%\d+ s2 (s\[|vcc)/);

  await user.pick(aco, "View", "Dependences");
  await sees(aco.locator(".caption"), /The critical path of BB\d+ is \d+ instructions/);
  await aco.locator(".shape.critical").first().dispatchEvent("click");
  const other = await openAt(user, await user.share());
  await sees(other.pane("aco").locator(".caption"), "Any delay delays the whole block");
  await other.pick(other.pane("aco"), "View", "Text");
  await other.pane("aco").locator(".row.selected").waitFor();
});
