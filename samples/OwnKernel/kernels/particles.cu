#include <cuda_runtime.h>

#include "particle.h"

// Moves each particle, and counts those whose life has ended.
__global__ void step(Particle* particles, int count, float seconds, int* ended) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Particle& particle = particles[index];
    particle.speed += seconds * acceleration(particle);
    particle.height += seconds * particle.speed;
    if (--particle.steps_left == 0) atomicAdd(ended, 1);
}
