// Ray queries on the page, where the worker builds the acceleration structure.

import { sees } from "./harness.ts";
import { measured } from "./scenes.ts";
import { visit } from "./suite.ts";

visit("the rays of the gallery's example are traced and profiled", async (user) => {
  await user.choose("Examples", "Where rays diverge");
  const profile = user.pane("profile");
  await measured(profile);
  await sees(profile.locator("tbody"), "rayQueryProceedEXT");
});
