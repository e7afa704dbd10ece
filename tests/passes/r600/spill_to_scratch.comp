#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 data[]; };

// 128 vectors are loaded before the barrier and stored after it. There are only 124 GPRs.
#define LOAD(name, at) vec4 name = data[at];
#define STORE(name, at) data[at + 128] = name;
#define TWO(F, name, at) F(name##a, at) F(name##b, at + 1)
#define EIGHT(F, name, at) \
    TWO(F, name##a, at) TWO(F, name##b, at + 2) TWO(F, name##c, at + 4) TWO(F, name##d, at + 6)
#define MANY(F, name, at) \
    EIGHT(F, name##a, at) EIGHT(F, name##b, at + 8) \
    EIGHT(F, name##c, at + 16) EIGHT(F, name##d, at + 24)
#define ALL(F) MANY(F, a, 0) MANY(F, b, 32) MANY(F, c, 64) MANY(F, d, 96)

void main() {
    ALL(LOAD)
    memoryBarrierBuffer();
    ALL(STORE)
}
