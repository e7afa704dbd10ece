// Trunk's last step. It packs the first wasm modules, bundles the TypeScript and the styles, copies
// the passes' sources, and moves all but index.html into a folder named after their hash.

import { createHash } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { build } from "esbuild";
import lzma from "lzma-native";

const ROOT = resolve(import.meta.dirname, "../..");
const XZ_PRESET = 6;
/** Tells a browser that a text file is UTF-8, which not every static server does. */
const BYTE_ORDER_MARK = "\ufeff";

const site = process.env.TRUNK_STAGING_DIR ?? "";
if (!site) throw new Error("Trunk runs this script; use `cargo xtask dist`.");

const options = {
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: site,
} as const;

/** The paths of all files below a folder, from that folder, as a URL would spell them. */
function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return files.map((path) => path.replaceAll(sep, "/")).sort();
}

async function packModule(name: string): Promise<void> {
  const path = join(site, `${name}_bg.wasm`);
  const packed = await new Promise<Buffer>((done) =>
    lzma.compress(readFileSync(path), XZ_PRESET, done),
  );
  writeFileSync(`${path}.xz`, packed);
  rmSync(path);
}

/**
 * The page reads a pass's example from its source file, and links to that. A browser would download
 * a `.rs` file, so each gets `.txt` added. `passSourceUrl` in glue/host.ts names the same place.
 */
function copyPassSources(): void {
  for (const path of filesIn(join(ROOT, "compiler"))) {
    if (!/\/src\/.*\.rs$/.test(path)) continue;
    const text = readFileSync(join(ROOT, "compiler", path), "utf8");
    if (!/\bpass!\s*[({]/.test(text)) continue;

    const copy = join(site, "compiler", `${path}.txt`);
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, BYTE_ORDER_MARK + text);
  }
}

/** Gives the name of the folder. */
function moveIntoReleaseFolder(): string {
  const hash = createHash("sha256");
  for (const path of filesIn(site)) hash.update(readFileSync(join(site, path)));
  const release = `release-${hash.digest("hex").slice(0, 12)}`;

  const names = readdirSync(site).filter((name) => name !== "index.html");
  mkdirSync(join(site, release));
  for (const name of names) renameSync(join(site, name), join(site, release, name));

  const index = join(site, "index.html");
  writeFileSync(index, readFileSync(index, "utf8").replaceAll("RELEASE/", `${release}/`));
  return release;
}

// The first output waits for these. Unoptimised ones would take longer to pack than to build.
const packed = process.env.TRUNK_PROFILE === "release" ? ["page", "compiler"] : [];
for (const name of packed) await packModule(name);

await build({
  ...options,
  entryPoints: ["glue/main.ts", "glue/host.ts", "glue/worker.ts", "glue/live/worker.ts"],
  splitting: true,
  define: {
    PACKED: JSON.stringify(packed),
    RELOADS: JSON.stringify("SHADERSCOPE_RELOADS" in process.env),
  },
});
await build({ ...options, entryPoints: ["../assets/styles/page.css"] });
copyPassSources();

// The service worker lists the release's files, so it comes last. It stays beside index.html, since
// it can serve only the addresses below its own folder.
const release = moveIntoReleaseFolder();
const files = filesIn(join(site, release)).map((path) => `${release}/${path}`);
await build({
  ...options,
  entryPoints: ["glue/offline.ts"],
  format: "iife",
  define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files) },
});
