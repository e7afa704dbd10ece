// Measures the optimised site and npm package: download size, typing, long tasks, memory, previews,
// and wasm against native.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { example, launch, ROOT, serve, SITE, Visitor } from "./harness.ts";
import { LOG } from "./sample-log.ts";

const [site, browser] = await Promise.all([serve(), launch()]);
const user = await Visitor.arrive(browser, site.url, { viewport: { width: 1920, height: 1080 } });
const report = (what: string, figure: string) => console.log(`${what.padEnd(64)}${figure}`);
const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
const ms = (time: number) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;

/**
 * A shader with a branch every ten lines. It ends in `0.`, so that each typed digit changes the
 * code.
 */
function shader(lines: number): string {
  const statement = (n: number) =>
    n % 10 === 9
      ? `if (sum.x > ${n}.0) sum = texture(picture, sum.xy);`
      : `sum.${"xyzw"[n % 4]} += sin(sum.${"yzwx"[n % 4]} * ${n}.5);`;
  const body = Array.from({ length: lines - 5 }, (_, n) => statement(n)).join("\n");
  return `#version 450\nlayout(binding = 0) uniform sampler2D picture;\nlayout(location = 0) out vec4 sum;
void main() { sum = gl_FragCoord;\n${body}\nsum *= 0.3;}`;
}

async function load(text: string): Promise<void> {
  await user.write(text);
  await user.page.keyboard.press("ArrowLeft");
  await user.page.keyboard.press("ArrowLeft");
  await user.settle();
}

/**
 * Types and deletes a digit in turn. Gives each keystroke's time to the frame after the answer was
 * drawn.
 */
async function type(keystrokes: number): Promise<number[]> {
  const times = [];
  for (let count = 0; count < keystrokes; count++) {
    await user.page.evaluate(`void (window.painted = new Promise((resolve) =>
      addEventListener("keydown", ({ timeStamp }) => {
      new MutationObserver((_, observer) => {
        if (document.body.dataset.state !== "ready") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      }).observe(document.body, { attributeFilter: ["data-state"] });
    }, { once: true, capture: true })))`);
    await user.page.keyboard.press(count % 2 ? "Backspace" : "7");
    times.push(await user.page.evaluate<number>("window.painted"));
  }
  return times;
}

async function downloadSize(): Promise<void> {
  // Notes what has been asked for at the moment when the first output shows.
  const requested: string[] = [];
  let first: string[] = [];
  user.page
    .context()
    .on("request", (request) =>
      requested.push(request.url().slice(site.url.length) || "index.html"),
    );
  await user.page.exposeFunction("noteFirstOutput", () => void (first = [...new Set(requested)]));
  await user.page.addInitScript(`new MutationObserver((_, observer) => {
    if (document.body.dataset.state !== "ready") return;
    window.firstOutputAt = performance.now();
    noteFirstOutput();
    observer.disconnect();
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] })`);
  await user.go();
  await user.warmUp();
  // The preview asks for its module in the task that draws the first output.
  const cameAfterwards = await user.page.evaluate<string[]>(`performance
    .getEntriesByType("resource").filter((it) => it.responseEnd > firstOutputAt).map((it) => it.name)`);
  first = first.filter((name) => !cameAfterwards.includes(site.url + name));
  const gzipped = (names: string[]) =>
    names.reduce(
      (sum, name) => sum + gzipSync(readFileSync(join(SITE, name)), { level: 9 }).length,
      0,
    );
  const later = [...new Set(requested)].filter((name) => !first.includes(name));
  const megabytes = [first, later].map((names) => `${(gzipped(names) / 1e6).toFixed(2)} MB`);
  report("Gzipped download before the first output; after it", megabytes.join("; "));
}

async function latency(): Promise<void> {
  await load(shader(200));
  const times = await type(120);
  report(
    "Keystroke to paint, 200 lines: median; 95th percentile",
    `${ms(percentile(times, 0.5))}; ${ms(percentile(times, 0.95))}`,
  );
  report("Of that, in the worker", await user.page.locator(".status").innerText());
}

/** The npm package is built as the fast worker is. Both sides compile, and print the assembly. */
async function wasmAgainstNative(): Promise<void> {
  const [folder, packageSite] = [
    mkdtempSync(join(tmpdir(), "shaderscope-")),
    await serve(() => join(ROOT, "target/package")),
  ];
  const page = await browser.newPage();
  await page.goto(`${packageSite.url}package.json`);
  for (const [name, content] of Object.entries({
    "200-lines.frag": shader(200),
    "temple.frag": example("temple.frag"),
  })) {
    writeFileSync(join(folder, name), content);
    for (const target of ["gfx1030", "cypress"]) {
      let [native, wasm] = [Infinity, Infinity];
      // A machine's speed drifts, so the two take turns.
      for (let round = 0; round < 12; round++) {
        native = Math.min(
          native,
          Number(
            execFileSync(join(ROOT, "target/release/examples/timing"), [
              join(folder, name),
              target,
              "30",
            ]),
          ),
        );
        wasm = Math.min(
          wasm,
          await page.evaluate<number>(`import("./shaderscope.js").then(async (api) => {
          await api.default();
          return Math.min(...Array.from({ length: 30 }, () => {
            const start = performance.now();
            api.compile(${JSON.stringify([{ name, content }])}, "${target}");
            return performance.now() - start;
          }));
        })`),
        );
      }
      report(
        `wasm against native, ${name} for ${target}`,
        `${ms(wasm)} / ${ms(native)} = ${(wasm / native).toFixed(2)}`,
      );
    }
  }
  await page.close();
  packageSite.close();
  rmSync(folder, { recursive: true });
}

async function memory(): Promise<void> {
  const session = await user.page.context().newCDPSession(user.page);
  const wasmBytes = (script: string) =>
    `import(${script}).then((module) => module.default())
      .then(({ memory }) => memory.buffer.byteLength)`;
  const megabytes = async () => {
    await session.send("HeapProfiler.collectGarbage");
    const heap = (await session.send("Runtime.getHeapUsage")).usedSize;
    const page =
      heap +
      (await user.page.evaluate<number>(
        wasmBytes(`document.querySelector("[rel=modulepreload]").href`),
      ));
    const workers = await Promise.all(
      user.page.workers().map((worker) => worker.evaluate<number>(wasmBytes(`"./runner.js"`))),
    );
    return `${[page, ...workers].map((bytes) => (bytes / 1e6).toFixed(1)).join(" + ")} MB`;
  };
  await load(shader(30));
  await type(100);
  report("Memory of page + workers, before the edits", await megabytes());
  // During the first thousand the browser is still compiling the page's scripts, and keeps that
  // code on the heap.
  for (const edits of ["1,000", "2,000"]) {
    await type(1000);
    report(`The same, after ${edits} edits`, await megabytes());
  }
}

async function longTasks(): Promise<void> {
  await load(shader(4500));
  const lines = (await user.copy("isa")).split("\n").length;
  await user.pane("source").locator(".cm-content").focus();
  await user.page.evaluate(`window.longest = 0; new PerformanceObserver((list) => {
    window.longest = Math.max(window.longest, ...list.getEntries().map((task) => task.duration));
      }).observe({ type: "longtask" })`);
  await type(10);
  // Moving the cursor lights up its line's code in every pane.
  for (const key of ["ArrowUp", "ArrowDown", "7"])
    await user.page.keyboard.press(key).then(() => user.settle());
  const longest = await user.page.evaluate<number>("window.longest");
  report(
    `Longest main-thread task while typing, ${lines} lines of ISA`,
    longest ? `${longest} ms` : "under 50 ms",
  );
}

async function besideLog(): Promise<void> {
  await load(shader(200));
  const log = `new File([${JSON.stringify(LOG)}.repeat(${Math.ceil(6e6 / LOG.length)})], "radv.log")`;
  const dataTransfer = await user.page.evaluateHandle(
    `(() => { const transfer = new DataTransfer(); transfer.items.add(${log}); return transfer;
      })()`,
  );
  await user.page.dispatchEvent("main", "drop", { dataTransfer });
  await user.press(user.pane("log"), "Show beside our output");
  await load(shader(200));
  const times = await type(40);
  report(
    "Keystroke to paint beside a 6 MB log: median; slowest",
    `${ms(percentile(times, 0.5))}; ${ms(percentile(times, 1))}`,
  );
  await user.press(user.pane("log"), "Unload");
}

/** The time from the next event of this type until the canvas is first painted. */
async function untilPicture(event: string, act: () => Promise<void>): Promise<string> {
  await user.page.evaluate(`void (window.painted = new Promise((resolve) => addEventListener(
    "${event}", ({ timeStamp }) => {
    new MutationObserver(() => resolve(performance.now() - timeStamp))
      .observe(document.body, { subtree: true, attributeFilter: ["width"] });
  }, { once: true, capture: true })))`);
  await act();
  return ms(await user.page.evaluate<number>("window.painted"));
}

async function firstPreview(): Promise<void> {
  await user.press(user.pane("preview"), "Close the pane");
  await load(example("temple.frag"));
  await user.menu("Panes");
  const opened = await untilPicture("click", () => user.choose("Panes", "Preview"));
  await user.pane("preview").locator("progress[data-done]").waitFor({ state: "attached" });
  const edited = await untilPicture("beforeinput", () =>
    user.write(example("temple.frag").replace("0.6;", "0.7;")),
  );
  report("First picture of a 100-line ray marcher: on opening; on an edit", `${opened}; ${edited}`);
  await user.press(user.pane("preview"), "Close the pane");
}

// Arguments, if there are any, name the measurements to take after the first.
const wanted = process.argv.slice(2);
await downloadSize();
for (const measure of [latency, firstPreview, memory, longTasks, besideLog, wasmAgainstNative]) {
  if (wanted.length === 0 || wanted.includes(measure.name)) await measure();
}
site.close();
await browser.close();
