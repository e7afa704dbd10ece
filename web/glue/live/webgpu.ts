// Carries out commands with WebGPU.

/// <reference types="@webgpu/types" />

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
  type Shape,
  type TextureCommand,
  type Translation,
  Unable,
  type Use,
  usesOf,
} from "./commands.ts";

const FLOAT_FILTERING = "float32-filterable";
/** A copy from a texture starts each row at a multiple of this many bytes. */
const ROW_ALIGNMENT = 256;
const VERTEX_FORMATS = { Float: "float32", Int: "sint32", Uint: "uint32" };

export async function openWebGpu(): Promise<Device> {
  const adapter = "gpu" in navigator ? await navigator.gpu.requestAdapter() : null;
  if (!adapter) throw new Unable("the browser offers no GPU");
  const requiredFeatures: GPUFeatureName[] = adapter.features.has(FLOAT_FILTERING)
    ? [FLOAT_FILTERING]
    : [];
  return new WebGpu(await adapter.requestDevice({ requiredFeatures }).catch(giveUp));
}

function giveUp(error: Error): never {
  throw new Unable(firstLine(error.message));
}

class WebGpu implements Device {
  readonly api = "WebGPU";
  readonly filtersFloats: boolean;
  private readonly programs = new Map<string, { pipeline: GPURenderPipeline; uses: Use[] }>();
  private readonly buffers = new Map<string, GPUBuffer>();
  private readonly textures = new Map<string, { texture: GPUTexture; shape: Shape }>();
  private readonly samplers = new Map<string, GPUSampler>();

  constructor(private readonly device: GPUDevice) {
    this.filtersFloats = device.features.has(FLOAT_FILTERING);
    this.watchForErrors();
  }

  private watchForErrors(): void {
    this.device.pushErrorScope("out-of-memory");
    this.device.pushErrorScope("validation");
  }

  /** The first since the last call. */
  private async takeError(): Promise<GPUError | undefined> {
    const errors = Promise.all([this.device.popErrorScope(), this.device.popErrorScope()]);
    this.watchForErrors();
    return (await errors).findLast((error) => error !== null);
  }

  clear(): void {
    for (const buffer of this.buffers.values()) buffer.destroy();
    for (const { texture } of this.textures.values()) texture.destroy();
    for (const all of [this.programs, this.buffers, this.textures]) all.clear();
    // A frame that was given up may have left errors behind.
    this.takeError().catch(() => undefined);
  }

  private async compile(code: string): Promise<GPUShaderModule> {
    const module = this.device.createShaderModule({ code });
    const { messages } = await module.getCompilationInfo();
    const error = messages.find((message) => message.type === "error");
    if (error) throw new Unable(firstLine(error.message));
    return module;
  }

  async program(command: ProgramCommand, translation: Translation): Promise<void> {
    const { attributes, vertex_stride: arrayStride } = command.job.pipeline;
    const layout = attributes.map(({ kind, components, offset }, shaderLocation) => {
      const format = VERTEX_FORMATS[kind] + (components > 1 ? `x${components}` : "");
      return { format: format as GPUVertexFormat, offset, shaderLocation };
    });
    const pipeline = this.device.createRenderPipelineAsync({
      layout: "auto",
      vertex: {
        module: await this.compile(translation.vertex.text),
        buffers: arrayStride > 0 ? [{ arrayStride, attributes: layout }] : [],
      },
      primitive: { frontFace: command.isFrontCcw ? "ccw" : "cw" },
      depthStencil: command.job.has_depth
        ? { format: "depth32float", depthCompare: "less-equal", depthWriteEnabled: true }
        : undefined,
      fragment: {
        module: await this.compile(translation.fragment.text),
        targets: [{ format: command.target }],
      },
    });
    const uses = usesOf(translation);
    this.programs.set(command.name, { pipeline: await pipeline.catch(giveUp), uses });
  }

  buffer({ name, usage, bytes }: BufferCommand, payload: Bytes): void {
    const size = bytes.end - bytes.start;
    if (this.buffers.get(name)?.size !== size) {
      const { UNIFORM, STORAGE, VERTEX, INDEX, COPY_DST } = GPUBufferUsage;
      const flag = { uniform: UNIFORM, storage: STORAGE, vertex: VERTEX, index: INDEX }[usage];
      this.buffers.get(name)?.destroy();
      this.buffers.set(name, this.device.createBuffer({ size, usage: flag | COPY_DST }));
    }
    this.device.queue.writeBuffer(made(this.buffers, name), 0, payload, bytes.start, size);
  }

  texture({ name, format, shape, size, levelCount, levels }: TextureCommand, payload: Bytes): void {
    const { TEXTURE_BINDING, COPY_DST, COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    const texture = this.device.createTexture({
      format,
      size,
      dimension: shape === "3d" ? "3d" : "2d",
      mipLevelCount: levelCount,
      usage: TEXTURE_BINDING | (levels.length > 0 ? COPY_DST : RENDER_ATTACHMENT | COPY_SRC),
    });
    this.textures.get(name)?.texture.destroy();
    this.textures.set(name, { texture, shape });

    for (const [mipLevel, { size, bytes }] of levels.entries()) {
      const [, rowsPerImage, depth] = size;
      const bytesPerRow = (bytes.end - bytes.start) / (rowsPerImage * depth);
      const texels = payload.subarray(bytes.start, bytes.end);
      const layout = { bytesPerRow, rowsPerImage };
      this.device.queue.writeTexture({ texture, mipLevel }, texels, layout, size);
    }
  }

  private view(name: string, level: number | null): GPUTextureView {
    const { texture, shape } = made(this.textures, name);
    const levels = level === null ? {} : { baseMipLevel: level, mipLevelCount: 1 };
    return texture.createView({ dimension: shape, ...levels });
  }

  private resource(bound: Bound, compares: boolean): GPUBindingResource {
    if (bound.kind === "buffer") return { buffer: made(this.buffers, bound.name) };
    if (bound.kind === "texture") return this.view(bound.name, bound.level);

    const filter = bound.isLinear ? "linear" : "nearest";
    const description: GPUSamplerDescriptor = {
      magFilter: filter,
      minFilter: filter,
      ...(bound.hasMipmaps ? { mipmapFilter: "linear" } : { lodMaxClamp: 0 }),
      addressModeU: bound.wrap,
      addressModeV: bound.wrap,
      addressModeW: bound.wrap,
      compare: compares ? "less-equal" : undefined,
    };
    const key = JSON.stringify(description);
    if (!this.samplers.has(key)) this.samplers.set(key, this.device.createSampler(description));
    return made(this.samplers, key);
  }

  draw(command: DrawCommand): void {
    const { pipeline, uses } = made(this.programs, command.program);
    const bindings = new Map(command.bindings);
    const entries = uses.map(({ slot, compares }) => ({
      binding: slot,
      resource: this.resource(made(bindings, slot), compares),
    }));
    const layout = pipeline.getBindGroupLayout(0);

    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        {
          view: this.view(command.target, command.level),
          loadOp: command.clears ? "clear" : "load",
          clearValue: [0, 0, 0, 1],
          storeOp: "store",
        },
      ],
      depthStencilAttachment: command.depth
        ? {
            view: this.view(command.depth, 0),
            depthLoadOp: "clear",
            depthClearValue: 1,
            depthStoreOp: "discard",
          }
        : undefined,
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.device.createBindGroup({ layout, entries }));
    if (command.vertices) pass.setVertexBuffer(0, made(this.buffers, command.vertices));
    pass.setIndexBuffer(made(this.buffers, command.indices), "uint32");
    pass.drawIndexed(command.indexCount);
    pass.end();
    this.device.queue.submit([encoder.finish()]);
  }

  async read({ screen, size }: Frame): Promise<Bytes> {
    const [width, height] = size;
    const rowBytes = 4 * width;
    const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const buffer = this.device.createBuffer({ size: bytesPerRow * height, usage });
    const encoder = this.device.createCommandEncoder();
    const { texture } = made(this.textures, screen);
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
    this.device.queue.submit([encoder.finish()]);

    const [checked, mapped] = await Promise.allSettled([
      this.takeError(),
      buffer.mapAsync(GPUMapMode.READ),
    ]);
    const error = checked.status === "fulfilled" ? checked.value : undefined;
    if (error) throw new Unable(firstLine(error.message));
    // Only a lost device fails without an error.
    if (mapped.status === "rejected") throw new Error("the browser lost its WebGPU device");

    const padded = new Uint8Array(buffer.getMappedRange());
    const rgba = new Uint8Array(rowBytes * height);
    for (let row = 0; row < height; row++) {
      rgba.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
    }
    buffer.destroy();
    return rgba;
  }
}
