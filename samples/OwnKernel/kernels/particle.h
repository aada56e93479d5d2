// Particle in Particles.cs has the same fields in the same order.
struct Particle {
    float height, speed;
    int id, steps_left;
};

__device__ float acceleration(const Particle& particle);
