// What the task and the mesh shader of the globe share.

#define COLUMNS 8
#define ROWS 4
#define PATCHES (COLUMNS * ROWS)

layout(push_constant) uniform Scene {
    float time;
};

struct Visible {
    uint patches[PATCHES];
};
taskPayloadSharedEXT Visible visible;

// A point of a patch on the unit sphere, which the viewer sees along z.
vec3 on_globe(uint number, vec2 within)
{
    vec2 place = (vec2(number % COLUMNS, number / COLUMNS) + within) / vec2(COLUMNS, ROWS);
    float longitude = radians(360.0) * place.x + 0.3 * time;
    float latitude = radians(180.0) * place.y;
    vec3 p = vec3(sin(latitude) * cos(longitude), cos(latitude), sin(latitude) * sin(longitude));
    const float tilt = 0.5;
    return vec3(p.x, mat2(cos(tilt), sin(tilt), -sin(tilt), cos(tilt)) * p.yz);
}
