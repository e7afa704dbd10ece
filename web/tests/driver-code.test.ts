// Running the code in a log of real RADV.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sees } from "./harness.ts";
import { visit } from "./suite.ts";

const realLog = (name: string) =>
  readFileSync(join(ROOT, "tests/mesa-logs/run", `${name}.log`), "utf8");

visit("Mesa's code agrees with its source, until a constant has another value", async (user) => {
  await user.drop("radv.log", realLog("scaled-gfx1030"));
  const log = user.pane("log");
  await user.press(log, "Run Mesa's code");
  await sees(log, /Mesa's code and the source agree in \d+ values/);

  await log.getByLabel("Value of constant 3").fill("6");
  await user.press(log, "Run Mesa's code");
  await sees(
    log,
    /disagree at invocation 0.*data\[0\].*The source gives \d+, and Mesa's code \d+/s,
  );
});
