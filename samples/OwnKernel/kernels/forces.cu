#include "particle.h"

__constant__ float gravity;

__device__ float acceleration(const Particle& particle) { return particle.steps_left > 0 ? -gravity : 0; }
