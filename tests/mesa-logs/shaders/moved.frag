#version 450
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

// Linking moves the sum into the vertex shader.
void main() {
    colour = vec4(sin(3.0 * place.x + place.y));
}
