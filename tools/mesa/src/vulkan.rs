//! Builds one pipeline on RADV's null device, and reads its statistics.
//!
//! The process ends right afterwards, so nothing is destroyed. The unsafe calls rely on the modules
//! being valid SPIR-V; if they are not, only this process suffers.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use ash::khr::pipeline_executable_properties as properties;
use ash::vk::{self, ShaderStageFlags as Stage};
use ash::{Device, Entry, Instance};

use crate::interface::{Module, Vector};
use crate::radv::{Compiled, Setup};

const AMD: u32 = 0x1002;
const PUSH_CONSTANT_BYTES: u32 = 256;
const PATCH_CONTROL_POINTS: u32 = 3;

pub fn compile(files: &[PathBuf], setup: Setup, repeats: u32) -> Result<Compiled> {
    let modules: Vec<Module> =
        files.iter().map(|file| Module::read(file)).collect::<Result<_>>()?;
    let entry = unsafe { Entry::load() }.context("Vulkan's loader is not installed")?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    let instance = unsafe { entry.create_instance(&info, None) }?;
    let device = open_device(&instance)?;

    let layout = pipeline_layout(&device, &modules, setup)?;
    let mut stages = Vec::new();
    for module in &modules {
        let info = vk::ShaderModuleCreateInfo::default().code(&module.words);
        let handle = unsafe { device.create_shader_module(&info, None) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default();
        stages.push(stage.stage(module.stage).module(handle).name(&module.entry_point));
    }
    let build = |flags| match stages[..] {
        [stage] if stage.stage == Stage::COMPUTE => compute_pipeline(&device, layout, stage, flags),
        _ => graphics_pipeline(&device, layout, &stages, &modules, setup, flags),
    };

    let pipeline = build(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)?;
    let mut compiled = statistics(&properties::Device::new(&instance, &device), pipeline)?;
    // Gathering statistics takes time, so the repeats do without.
    let mut times = Vec::new();
    for _ in 0..repeats {
        let start = Instant::now();
        build(vk::PipelineCreateFlags::empty())?;
        times.push(start.elapsed());
    }
    compiled.milliseconds = times.iter().min().map_or(0.0, |time| time.as_secs_f64() * 1000.0);
    Ok(compiled)
}

fn open_device(instance: &Instance) -> Result<Device> {
    let is_amd =
        |&gpu: &_| unsafe { instance.get_physical_device_properties(gpu) }.vendor_id == AMD;
    let gpus = unsafe { instance.enumerate_physical_devices() }?;
    let gpu = gpus.into_iter().find(is_amd).context("RADV is not installed")?;

    let extensions = [properties::NAME.as_ptr()];
    let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut statistics);
    Ok(unsafe { instance.create_device(gpu, &info, None) }?)
}

/// Every binding that a stage declares, visible to all stages.
fn pipeline_layout(
    device: &Device,
    modules: &[Module],
    setup: Setup,
) -> Result<vk::PipelineLayout> {
    let descriptors: BTreeMap<_, _> = modules.iter().flat_map(|it| &it.descriptors).collect();
    let set_count = descriptors.keys().last().map_or(0, |(set, _)| set + 1);
    let mut sets = vec![Vec::new(); set_count as usize];
    for (&(set, binding), &(kind, count)) in descriptors {
        let is_dynamic = setup.dynamic_binding == Some(binding);
        let kind = if is_dynamic { vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC } else { kind };
        let binding = vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(count)
            .stage_flags(Stage::ALL);
        sets[set as usize].push(binding);
    }

    let mut layouts = Vec::new();
    for bindings in &sets {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings);
        layouts.push(unsafe { device.create_descriptor_set_layout(&info, None) }?);
    }
    let push = [vk::PushConstantRange::default().stage_flags(Stage::ALL).size(PUSH_CONSTANT_BYTES)];
    let info =
        vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push);
    Ok(unsafe { device.create_pipeline_layout(&info, None) }?)
}

fn compute_pipeline(
    device: &Device,
    layout: vk::PipelineLayout,
    stage: vk::PipelineShaderStageCreateInfo,
    flags: vk::PipelineCreateFlags,
) -> Result<vk::Pipeline> {
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout).flags(flags);
    let made = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}

/// With the state that Shaderscope assumes: packed 32-bit attributes, 32-bit targets, one sample.
fn graphics_pipeline(
    device: &Device,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo],
    modules: &[Module],
    setup: Setup,
    flags: vk::PipelineCreateFlags,
) -> Result<vk::Pipeline> {
    let module_of = |stage| modules.iter().find(|module| module.stage == stage);

    let vertex = module_of(Stage::VERTEX).context("it has no vertex shader")?;
    let mut attributes = Vec::new();
    let mut stride = 0;
    for (&location, vector) in &vertex.inputs {
        let attribute = vk::VertexInputAttributeDescription::default();
        attributes.push(attribute.location(location).format(vector.format()).offset(stride));
        stride += 4 * vector.components;
    }
    let bindings = [vk::VertexInputBindingDescription::default().stride(stride)];
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);

    let patches = module_of(Stage::TESSELLATION_CONTROL).map(|_| vk::PrimitiveTopology::PATCH_LIST);
    let topology = patches.or(module_of(Stage::GEOMETRY).and_then(|module| module.topology));
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(topology.unwrap_or(vk::PrimitiveTopology::TRIANGLE_LIST));
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(PATCH_CONTROL_POINTS);

    let viewports = [vk::Viewport::default().width(1.0).height(1.0)];
    let scissors = [vk::Rect2D::default()];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasteriser = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);

    let mut formats = module_of(Stage::FRAGMENT).map(target_formats).unwrap_or_default();
    if setup.has_byte_colours {
        formats.fill(vk::Format::R8G8B8A8_UNORM);
    }
    let masks = setup.has_dynamic_masks.then_some(vk::DynamicState::COLOR_WRITE_MASK_EXT);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(masks.as_slice());
    let unblended = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let targets = vec![unblended; formats.len()];
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(vk::Format::D32_SFLOAT_S8_UINT)
        .stencil_attachment_format(vk::Format::D32_SFLOAT_S8_UINT);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .flags(flags)
        .layout(layout)
        .stages(stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasteriser)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .push_next(&mut rendering);
    let made =
        unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}

fn target_formats(fragment: &Module) -> Vec<vk::Format> {
    let count = fragment.outputs.keys().last().map_or(0, |last| last + 1);
    let format_at = |location| match fragment.outputs.get(&location) {
        Some(vector) => Vector { components: 4, ..vector.clone() }.format(),
        None => vk::Format::UNDEFINED,
    };
    (0..count).map(format_at).collect()
}

fn statistics(device: &properties::Device, pipeline: vk::Pipeline) -> Result<Compiled> {
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
    let programs = unsafe { device.get_pipeline_executable_properties(&info) }?.len() as u32;
    let mut compiled = Compiled::default();
    for index in 0..programs {
        let info =
            vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
        for statistic in unsafe { device.get_pipeline_executable_statistics(&info) }? {
            // RADV gives every statistic as a u64.
            let value = unsafe { statistic.value.u64 };
            match statistic.name_as_c_str()?.to_bytes() {
                b"Instructions" => compiled.instructions += value,
                b"VGPRs" => compiled.vgprs = compiled.vgprs.max(value),
                _ => {}
            }
        }
    }
    Ok(compiled)
}
