#version 460
// Storage buffers and images
layout(location = 1) flat in int number;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
    words[number] = 1;
}
