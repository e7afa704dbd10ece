#version 460
// Vulkan's memory model
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(binding = 0) devicecoherent buffer Words { uint words[]; };

void main() {
    words[1] = words[0];
}
