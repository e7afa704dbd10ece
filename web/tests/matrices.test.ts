// The picture of a matrix instruction's operands.

import { until } from "./harness.ts";
import { visit } from "./suite.ts";

visit("a matrix instruction shows who holds each element, on each chip", async (user) => {
  await user.choose("Examples", "Matrix product on WMMA");
  const picture = user.pane("isa").locator(".matrices");
  // A picture that is drawn again forgets the pointer, so that comes from outside on each try.
  const describes = (matrix: number, row: number, column: number, text: RegExp) =>
    until(async () => {
      const cells = picture.getByRole("img").nth(matrix).locator("span");
      await user.page.mouse.move(0, 0);
      await cells.nth(16 * row + column).hover();
      return text.test(await picture.innerText());
    }, `never said ${text}`);
  await user.find("isa", "v_wmma");
  await describes(0, 3, 5, /A\[3\]\[5\]: lanes 3, 19; v\d+, bits 16 to 31/);
  await describes(2, 3, 5, /Result\[3\]\[5\]: lane 21;/);

  await user.pick(user.page, "GCN or RDNA chip", "gfx1201");
  await user.find("isa", "v_wmma");
  await describes(2, 3, 5, /Result\[3\]\[5\]: lane 5;/);
});
