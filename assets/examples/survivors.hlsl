// A compute shader in HLSL that moves particles and keeps those still alive.
// `Append` hides an atomic add on a counter, which is a buffer of its own: find it in the ISA.

struct Particle
{
    float3 position;
    float life;
    float3 velocity;
};

StructuredBuffer<Particle> particles : register(t0);
AppendStructuredBuffer<Particle> survivors : register(u0);

// A global that is not `static` is a member of the constant buffer `$Globals`.
float timeStep;

template <typename T>
T Advance(T value, T rate)
{
    return value + rate * timeStep;
}

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Particle particle = particles[id];
    particle.position = Advance(particle.position, particle.velocity);
    particle.life = Advance(particle.life, -1.0);
    if (particle.life > 0)
        survivors.Append(particle);
}
