vec3 compress(vec3 light) {
    return light / (1.0 + light);
}

vec3 encode(vec3 linear) {
    return pow(abs(linear), vec3(1.0 / 2.2));
}
