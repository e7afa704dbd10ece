#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Source { uint source; };
layout(binding = 1) buffer Result { uint result; };

void main() {
    result = source;
}
