// Measures the optimised site in dist/: download size, typing latency, long tasks, memory and the first preview.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { EXAMPLES, launch, ROOT, serve, Visitor } from "./harness.ts";

const [site, browser] = await Promise.all([serve(), launch()]);
const user = await Visitor.arrive(browser, site.url, { viewport: { width: 1920, height: 1080 } });
const report = (what: string, figure: string) => console.log(`${what.padEnd(58)}${figure}`);
const percentile = (values: number[], share: number) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;

/** A shader with a branch every ten lines. It ends in `0.`, so that each typed digit changes the code. */
function shader(lines: number): string {
  const statement = (n: number) =>
    n % 10 === 9 ? `if (sum.x > ${n}.0) sum = texture(picture, sum.xy);` : `sum.${"xyzw"[n % 4]} += sin(sum.${"yzwx"[n % 4]} * ${n}.5);`;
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

/** Types and deletes a digit in turn. Gives each keystroke's time to the frame after the answer was drawn. */
async function type(keystrokes: number): Promise<number[]> {
  const times = [];
  for (let count = 0; count < keystrokes; count++) {
    await user.page.evaluate(`void (window.painted = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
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
  const paths = new Set<string>();
  user.page.context().on("request", (request) => paths.add(request.url().slice(site.url.length) || "index.html"));
  await user.go();
  const bytes = [...paths].reduce((sum, path) => sum + gzipSync(readFileSync(join(ROOT, "dist", path)), { level: 9 }).length, 0);
  report("Gzipped download before the first output", `${(bytes / 1e6).toFixed(2)} MB`);
}

async function latency(): Promise<void> {
  await load(shader(200));
  const times = (await type(120)).slice(20);
  report("Keystroke to paint, 200 lines: median, 95th percentile", `${percentile(times, 0.5).toFixed(0)} ms, ${percentile(times, 0.95).toFixed(0)} ms`);

  const folder = mkdtempSync(join(tmpdir(), "shaderscope-"));
  writeFileSync(join(folder, "a.frag"), shader(200));
  const native = (target: string) => {
    const args = ["compile", join(folder, "a.frag"), "--target", target, "--emit", "json", "--repeat", "20"];
    return (JSON.parse(String(execFileSync(join(ROOT, "target/release/shaderscope"), args))) as { compile_ms: number }).compile_ms;
  };
  const inWorker = await user.page.locator(".status").innerText();
  report("The worker's share (with listings); native (without)", `${inWorker}; ${(native("gfx1030") + native("cypress")).toFixed(0)} ms`);
  rmSync(folder, { recursive: true });
}

async function memory(): Promise<void> {
  const session = await user.page.context().newCDPSession(user.page);
  const megabytes = async () => {
    await session.send("HeapProfiler.collectGarbage");
    const wasm = await user.page.evaluate<number>(`import(document.querySelector("[rel=modulepreload]").href)
      .then((page) => page.default()).then(({ memory }) => memory.buffer.byteLength)`);
    return (((await session.send("Runtime.getHeapUsage")).usedSize + wasm) / 1e6).toFixed(1);
  };
  await load(shader(30));
  await type(100);
  const before = await megabytes();
  await type(1000);
  report("The page's memory before and after 1,000 edits", `${before} MB, ${await megabytes()} MB`);
}

async function longTasks(): Promise<void> {
  await load(shader(4500));
  const lines = (await user.copy("isa")).split("\n").length;
  await user.pane("source").locator(".cm-content").focus();
  await user.page.evaluate(`window.longest = 0; new PerformanceObserver((list) => {
    window.longest = Math.max(window.longest, ...list.getEntries().map((task) => task.duration)); }).observe({ type: "longtask" })`);
  await type(10);
  const longest = await user.page.evaluate<number>("window.longest");
  report(`Longest main-thread task while typing, ${lines} lines of ISA`, longest ? `${longest} ms` : "under 50 ms");
}

async function firstPreview(): Promise<void> {
  await user.choose("Examples", "Ray marcher");
  await user.pane("preview").locator("progress[data-done]").waitFor({ state: "attached" });
  await user.page.evaluate(`void (window.painted = new Promise((resolve) => addEventListener("beforeinput", ({ timeStamp }) => {
    new MutationObserver(() => resolve(performance.now() - timeStamp)).observe(document.querySelector("canvas"), { attributes: true });
  }, { once: true, capture: true })))`);
  await user.write(readFileSync(join(EXAMPLES, "marcher.frag"), "utf8").replace("0.35", "0.4"));
  report("Edit to the first picture of the ray marcher", `${(await user.page.evaluate<number>("window.painted")).toFixed(0)} ms`);
}

for (const measure of [downloadSize, latency, memory, longTasks, firstPreview]) await measure();
site.close();
await browser.close();
