// Carries out a frame's commands on either API.

import type { Bytes, Device, Frame, ProgramCommand, Translation } from "./commands.ts";

export interface Drawn {
  rgba: Bytes;
  /** Without the time that compiling took, as far as the browser lets us tell. */
  milliseconds: number;
  /** Whether some pixel's loops ran out of iterations. */
  hasOverrun: boolean;
}

export async function carryOut(
  device: Device,
  frame: Frame,
  payload: Bytes,
  translate: (job: ProgramCommand["job"]) => Translation,
): Promise<Drawn> {
  for (const command of frame.commands) {
    if (command.kind === "program") await device.program(command, translate(command.job));
  }
  const start = performance.now();
  for (const command of frame.commands) {
    if (command.kind === "buffer") device.buffer(command, payload);
    if (command.kind === "texture") device.texture(command, payload);
    if (command.kind === "draw") device.draw(command);
  }
  const rgba = await device.read(frame);
  const milliseconds = performance.now() - start;

  let hasOverrun = false;
  for (let alpha = 3; alpha < rgba.length; alpha += 4) hasOverrun ||= rgba[alpha] === 0;
  return { rgba, milliseconds, hasOverrun };
}
