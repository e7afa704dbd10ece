// Carries out commands with WebGL 2.

import {
  type Bound,
  type BufferCommand,
  type Bytes,
  type Device,
  type DrawCommand,
  firstLine,
  type Frame,
  made,
  type ProgramCommand,
  type Sampler,
  type TextureCommand,
  type Translation,
  Unable,
  type Use,
} from "./commands.ts";

type Gl = WebGL2RenderingContext;

/** Each format's own name, that of its channels, that of their type, and the array for that. */
const FORMATS = {
  rgba8unorm: ["RGBA8", "RGBA", "UNSIGNED_BYTE", Uint8Array],
  rgba16float: ["RGBA16F", "RGBA", "HALF_FLOAT", Uint16Array],
  rgba32float: ["RGBA32F", "RGBA", "FLOAT", Float32Array],
  rgba32uint: ["RGBA32UI", "RGBA_INTEGER", "UNSIGNED_INT", Uint32Array],
  rgba32sint: ["RGBA32I", "RGBA_INTEGER", "INT", Int32Array],
  depth16unorm: ["DEPTH_COMPONENT16", "DEPTH_COMPONENT", "UNSIGNED_SHORT", Uint16Array],
  depth32float: ["DEPTH_COMPONENT32F", "DEPTH_COMPONENT", "FLOAT", Float32Array],
} as const;
const TARGETS = {
  "2d": "TEXTURE_2D",
  "2d-array": "TEXTURE_2D_ARRAY",
  "3d": "TEXTURE_3D",
  cube: "TEXTURE_CUBE_MAP",
} as const;
const WRAPS = {
  repeat: "REPEAT",
  "mirror-repeat": "MIRRORED_REPEAT",
  "clamp-to-edge": "CLAMP_TO_EDGE",
} as const;

interface Program {
  program: WebGLProgram;
  command: ProgramCommand;
  /** The slot of the buffer for each binding point. */
  blocks: number[];
  /** What goes in each texture unit. */
  units: { slot: number; sampler?: Use }[];
}

export function openWebGl(): Device {
  const canvas = "OffscreenCanvas" in self ? new OffscreenCanvas(1, 1) : undefined;
  const gl = canvas?.getContext("webgl2");
  if (!gl) throw new Unable("the browser offers no GPU");
  if (!gl.getExtension("EXT_color_buffer_float")) throw new Unable("this GPU cannot draw floats");
  return new WebGl(gl);
}

class WebGl implements Device {
  readonly api = "WebGL 2";
  readonly filtersFloats: boolean;
  private readonly programs = new Map<string, Program>();
  private readonly buffers = new Map<string, WebGLBuffer>();
  private readonly textures = new Map<
    string,
    { texture: WebGLTexture; target: number; command: TextureCommand }
  >();
  private readonly samplers = new Map<string, WebGLSampler>();

  constructor(private readonly gl: Gl) {
    this.filtersFloats = gl.getExtension("OES_texture_float_linear") !== null;
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.disable(gl.DITHER);
    // Without a depth buffer the test always passes.
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
  }

  /** Once the context is lost, every call fails without a word. */
  private failure(message: string | null): Error {
    if (this.gl.isContextLost()) return new Error("the browser lost its WebGL 2 context");
    return new Unable(firstLine(message));
  }

  clear(): void {
    const { gl } = this;
    for (const { program } of this.programs.values()) gl.deleteProgram(program);
    for (const buffer of this.buffers.values()) gl.deleteBuffer(buffer);
    for (const { texture } of this.textures.values()) gl.deleteTexture(texture);
    for (const all of [this.programs, this.buffers, this.textures]) all.clear();
  }

  private attach(program: WebGLProgram, stage: number, text: string): void {
    const { gl } = this;
    const shader = gl.createShader(stage);
    if (!shader) throw this.failure(null);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    const log = gl.getShaderParameter(shader, gl.COMPILE_STATUS) ? "" : gl.getShaderInfoLog(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
    if (log !== "") throw this.failure(log);
  }

  program(command: ProgramCommand, { vertex, fragment }: Translation): void {
    const { gl } = this;
    const program = gl.createProgram();
    const linked: Program = { program, command, blocks: [], units: [] };
    gl.deleteProgram(this.programs.get(command.name)?.program ?? null);
    this.programs.set(command.name, linked);
    this.attach(program, gl.VERTEX_SHADER, vertex.text);
    this.attach(program, gl.FRAGMENT_SHADER, fragment.text);
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw this.failure(gl.getProgramInfoLog(program));
    }

    // Each stage has its own name for a slot. The browser drops those that make no difference.
    gl.useProgram(program);
    for (const { uses } of [vertex, fragment]) {
      for (const { name, slot, samplerSlot } of uses) {
        if (name === null) continue;
        const block = gl.getUniformBlockIndex(program, name);
        const texture = gl.getUniformLocation(program, name);
        if (block !== gl.INVALID_INDEX) {
          gl.uniformBlockBinding(program, block, linked.blocks.length);
          linked.blocks.push(slot);
        } else if (texture) {
          gl.uniform1i(texture, linked.units.length);
          linked.units.push({ slot, sampler: uses.find((use) => use.slot === samplerSlot) });
        }
      }
    }
  }

  buffer({ name, usage, bytes }: BufferCommand, payload: Bytes): void {
    const { gl } = this;
    if (!this.buffers.has(name)) this.buffers.set(name, gl.createBuffer());
    // Only indices must keep to a target of their own.
    const target = usage === "index" ? gl.ELEMENT_ARRAY_BUFFER : gl.ARRAY_BUFFER;
    gl.bindBuffer(target, made(this.buffers, name));
    gl.bufferData(target, payload.subarray(bytes.start, bytes.end), gl.DYNAMIC_DRAW);
  }

  texture(command: TextureCommand, payload: Bytes): void {
    const { gl } = this;
    const { name, shape, size, levelCount } = command;
    if (shape === "cube-array") throw new Unable("it uses an array of cubes");
    const [format, channels, type, Numbers] = FORMATS[command.format];
    const target = gl[TARGETS[shape]];
    const texture = gl.createTexture();
    gl.deleteTexture(this.textures.get(name)?.texture ?? null);
    this.textures.set(name, { texture, target, command });

    gl.bindTexture(target, texture);
    // A fetch has no sampler, and reads integers only if the texture's own filters are these.
    gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
    const isDeep = shape === "3d" || shape === "2d-array";
    if (isDeep) gl.texStorage3D(target, levelCount, gl[format], ...size);
    else gl.texStorage2D(target, levelCount, gl[format], size[0], size[1]);

    for (const [level, { size, bytes }] of command.levels.entries()) {
      const [width, height, depth] = size;
      const count = (bytes.end - bytes.start) / Numbers.BYTES_PER_ELEMENT;
      const numbers = new Numbers(payload.buffer, payload.byteOffset + bytes.start, count);
      const texels = [gl[channels], gl[type], numbers] as const;
      if (isDeep) {
        gl.texSubImage3D(target, level, 0, 0, 0, width, height, depth, ...texels);
        continue;
      }
      for (let face = 0; face < depth; face++) {
        const side = shape === "cube" ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
        gl.texSubImage2D(side, level, 0, 0, width, height, ...texels, (face * count) / depth);
      }
    }
  }

  private sampler({ isLinear, hasMipmaps, wrap }: Sampler, compares: boolean): WebGLSampler {
    const { gl } = this;
    const key = [isLinear, hasMipmaps, wrap, compares].join();
    if (this.samplers.has(key)) return made(this.samplers, key);
    const sampler = gl.createSampler();
    const set = (name: number, value: number) => gl.samplerParameteri(sampler, name, value);
    const filter = isLinear ? gl.LINEAR : gl.NEAREST;
    set(gl.TEXTURE_MAG_FILTER, filter);
    set(gl.TEXTURE_MIN_FILTER, hasMipmaps ? gl.LINEAR_MIPMAP_LINEAR : filter);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
      set(axis, gl[WRAPS[wrap]]);
    }
    set(gl.TEXTURE_COMPARE_MODE, compares ? gl.COMPARE_REF_TO_TEXTURE : gl.NONE);
    set(gl.TEXTURE_COMPARE_FUNC, gl.LEQUAL);
    this.samplers.set(key, sampler);
    return sampler;
  }

  private bindResources({ blocks, units }: Program, bindings: Map<number, Bound>): void {
    const { gl } = this;
    for (const [point, slot] of blocks.entries()) {
      const bound = made(bindings, slot);
      if (bound.kind !== "buffer") continue;
      gl.bindBufferBase(gl.UNIFORM_BUFFER, point, made(this.buffers, bound.name));
    }
    for (const [unit, { slot, sampler }] of units.entries()) {
      const bound = made(bindings, slot);
      if (bound.kind !== "texture") continue;
      const { texture, target, command } = made(this.textures, bound.name);
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(target, texture);
      gl.texParameteri(target, gl.TEXTURE_BASE_LEVEL, bound.level ?? 0);
      gl.texParameteri(target, gl.TEXTURE_MAX_LEVEL, bound.level ?? command.levelCount - 1);
      const state = sampler && made(bindings, sampler.slot);
      const compares = sampler?.compares ?? false;
      gl.bindSampler(unit, state?.kind === "sampler" ? this.sampler(state, compares) : null);
    }
  }

  private bindVertices({ command }: Program, { vertices, indices }: DrawCommand): void {
    const { gl } = this;
    const { attributes, vertex_stride: stride } = command.job.pipeline;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, made(this.buffers, indices));
    if (vertices) gl.bindBuffer(gl.ARRAY_BUFFER, made(this.buffers, vertices));
    for (const [location, { kind, components, offset }] of attributes.entries()) {
      gl.enableVertexAttribArray(location);
      if (kind === "Float") {
        gl.vertexAttribPointer(location, components, gl.FLOAT, false, stride, offset);
      } else {
        const type = kind === "Int" ? gl.INT : gl.UNSIGNED_INT;
        gl.vertexAttribIPointer(location, components, type, stride, offset);
      }
    }
  }

  private bindTarget(name: string, level: number, depth: string | null): void {
    const { gl } = this;
    const { texture, command } = made(this.textures, name);
    const depths = depth ? made(this.textures, depth).texture : null;
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, level);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
    const [width, height] = command.size;
    gl.viewport(0, 0, Math.max(width >> level, 1), Math.max(height >> level, 1));
  }

  draw(command: DrawCommand): void {
    const { gl } = this;
    const program = made(this.programs, command.program);
    gl.useProgram(program.program);
    gl.frontFace(program.command.isFrontCcw ? gl.CCW : gl.CW);
    this.bindResources(program, new Map(command.bindings));
    this.bindTarget(command.target, command.level, command.depth);
    if (command.clears) gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 1]);
    if (command.depth) gl.clearBufferfv(gl.DEPTH, 0, [1]);

    const vertexArray = gl.createVertexArray();
    gl.bindVertexArray(vertexArray);
    this.bindVertices(program, command);
    gl.drawElements(gl.TRIANGLES, command.indexCount, gl.UNSIGNED_INT, 0);
    gl.deleteVertexArray(vertexArray);
  }

  read({ screen, size: [width, height] }: Frame): Bytes {
    const { gl } = this;
    const rgba = new Uint8Array(4 * width * height);
    this.bindTarget(screen, 0, null);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
    const error = gl.getError();
    if (error === gl.NO_ERROR && !gl.isContextLost()) return rgba;
    // Each kind of error has a flag of its own, which stays set until it is read.
    while (gl.getError() !== gl.NO_ERROR);
    throw this.failure(`a call failed with the error 0x${error.toString(16)}`);
  }
}
