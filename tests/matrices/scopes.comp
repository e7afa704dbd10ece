#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
// Each invocation publishes a value, and then reads its neighbour's.

layout(local_size_x = 128) in;
layout(binding = 0) buffer Messages { workgroupcoherent uint message[128]; };
layout(binding = 1) buffer Counts { uint arrived; uint flag; nonprivate uint seen[128]; };
shared uint last;

void main() {
    uint i = gl_LocalInvocationIndex;
    message[i] = 3 * i;
    atomicAdd(arrived, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer,
              gl_SemanticsRelease | gl_SemanticsMakeAvailable);
    if (i == 5) {
        atomicStore(last, 1000u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
        atomicCompSwap(flag, 0, 7, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                       gl_SemanticsAcquireRelease, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    }
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                   gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);
    uint base = atomicLoad(last, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);
    seen[i] = base + message[127 - i];
}
