// Trunk's last step: bundles the TypeScript, packs the first modules, and moves all but index.html into a folder named
// after their hash.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import lzma from "lzma-native";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("Trunk runs this script; use `cargo xtask dist`.");

// The first output waits for these. Unoptimised ones would take longer to pack than to build.
const packed = process.env.TRUNK_PROFILE === "release" ? ["page", "compiler"] : [];
for (const path of packed.map((name) => join(site, `${name}_bg.wasm`))) {
  writeFileSync(`${path}.xz`, await new Promise<Buffer>((done) => lzma.compress(readFileSync(path), 6, done)));
  rmSync(path);
}

const options = { bundle: true, minify: true, format: "esm", target: "es2022", outdir: site } as const;
const settings = { PACKED: JSON.stringify(packed), RELOADS: JSON.stringify("SHADERSCOPE_RELOADS" in process.env) };
await build({ ...options, entryPoints: ["glue/main.ts", "glue/host.ts", "glue/worker.ts"], splitting: true, define: settings });
await build({ ...options, entryPoints: ["../assets/styles/page.css"] });

const files = readdirSync(site, { withFileTypes: true })
  .filter((entry) => entry.isFile() && entry.name !== "index.html")
  .map((entry) => entry.name)
  .sort();
const index = readFileSync(join(site, "index.html"), "utf8");
const hash = files.reduce((sum, name) => sum.update(readFileSync(join(site, name))), createHash("sha256").update(index));
const release = `release-${hash.digest("hex").slice(0, 12)}`;

mkdirSync(join(site, release));
for (const name of files) renameSync(join(site, name), join(site, release, name));
writeFileSync(join(site, "index.html"), index.replaceAll("RELEASE/", `${release}/`));

const define = { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files.map((name) => `${release}/${name}`)) };
await build({ ...options, entryPoints: ["glue/offline.ts"], format: "iife", define });
