#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

// With more than 40 breaks, opt_dead_cf keeps a loop even though it runs only once.
#define TEST(i) if (data[i] == 0) break;
#define TEST_4(i) TEST(i) TEST(i + 1) TEST(i + 2) TEST(i + 3)
#define TEST_16(i) TEST_4(i) TEST_4(i + 4) TEST_4(i + 8) TEST_4(i + 12)

void main() {
    while (true) {
        TEST_16(0)
        TEST_16(16)
        TEST_16(32)
        data[0] = 0;
        break;
    }
}
