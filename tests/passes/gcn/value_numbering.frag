#version 450
layout(binding = 0) uniform Light { float power; float unused[15]; float floor; };
layout(location = 0) in float x;
layout(location = 0) out float color;

void main() {
    color = max(x * power, floor);
}
