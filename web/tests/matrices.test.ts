// The picture of a matrix instruction's operands.

import { sees, until } from "./harness.ts";
import { visit } from "./suite.ts";

visit("a matrix instruction shows who holds each element, on each chip", async (user) => {
  await user.choose("Examples", "Matrix product on WMMA");
  const picture = user.pane("isa").locator(".matrices");
  const pointAt = async (matrix: number, row: number, column: number) => {
    const cells = picture.getByRole("img").nth(matrix).locator("span");
    await until(async () => (await cells.count()) === 256);
    await cells.nth(16 * row + column).hover();
  };
  await user.find("isa", "v_wmma");
  await pointAt(0, 3, 5);
  await sees(picture, /A\[3\]\[5\]: lanes 3, 19; v\d+, bits 16 to 31/);
  await pointAt(2, 3, 5);
  await sees(picture, "Result[3][5]: lane 21;");

  await user.pick(user.page, "GCN or RDNA chip", "gfx1201");
  await user.find("isa", "v_wmma");
  await until(async () => !(await picture.innerText()).includes("repeat"));
  await pointAt(2, 3, 5);
  await sees(picture, "Result[3][5]: lane 5;");
});
