@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let radius = length(pixel.xy - vec2f(128.0));
    let ring = 0.5 + 0.5 * sin(radius * 0.3);
    return vec4f(ring, ring * 0.5, 1.0 - ring, 1.0);
}
