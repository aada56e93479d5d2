// The kernels that a careful user would run around cuFFT's transform for Whisper's features. Each moves every byte once
// with coalesced accesses. The sizes are defined on the compiler's command line, and every launch has a whole number of
// blocks.

#define BINS (SEGMENT / 2 + 1)

// The levels are kept above 0 by this offset, so that their bits have the order of integers.
#define LEVEL_OFFSET 10.0f

__device__ float reflected(const float* clip, int position) {
    return clip[position < 0 ? -position : position >= CLIP ? 2 * (CLIP - 1) - position : position];
}

// One thread writes four samples of a frame.
extern "C" __global__ void window_frames(
    const float* __restrict__ clips, const float4* __restrict__ window, float4* frames) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned frame = index / (SEGMENT / 4);
    unsigned quarter = index % (SEGMENT / 4);
    const float* clip = clips + frame / FRAMES * CLIP;
    int first = (int)(frame % FRAMES * HOP + 4 * quarter) - SEGMENT / 2;
    float4 x = first >= 0 && first + 4 <= CLIP
        ? *(const float4*)(clip + first)
        : make_float4(
            reflected(clip, first), reflected(clip, first + 1), reflected(clip, first + 2), reflected(clip, first + 3));
    float4 w = window[quarter];
    frames[index] = make_float4(x.x * w.x, x.y * w.y, x.z * w.z, x.w * w.w);
}

// A block takes FRAMES_PER_BLOCK frames of one clip. A band is its first bin, its count of bins and its first weight.
extern "C" __global__ void log_mels(
    const float2* __restrict__ spectra, const int4* __restrict__ bands, const float* __restrict__ weights,
    float* levels, int* maxima) {
    __shared__ float powers[FRAMES_PER_BLOCK * BINS];
    spectra += blockIdx.x * (FRAMES_PER_BLOCK * BINS);
    for (int index = threadIdx.x; index < FRAMES_PER_BLOCK * BINS; index += blockDim.x) {
        float2 bin = spectra[index];
        powers[index] = bin.x * bin.x + bin.y * bin.y;
    }
    __syncthreads();

    unsigned clip = blockIdx.x / (FRAMES / FRAMES_PER_BLOCK);
    levels += clip * (MELS * FRAMES) + blockIdx.x % (FRAMES / FRAMES_PER_BLOCK) * FRAMES_PER_BLOCK;
    float highest = 0;
    for (int index = threadIdx.x; index < FRAMES_PER_BLOCK * MELS; index += blockDim.x) {
        int mel = index / FRAMES_PER_BLOCK;
        int frame = index % FRAMES_PER_BLOCK;
        int4 band = bands[mel];
        float sum = 0;
        for (int bin = 0; bin < band.y; bin++) {
            sum += weights[band.z + bin] * powers[frame * BINS + band.x + bin];
        }
        float level = __log10f(fmaxf(sum, 1e-10f)) + LEVEL_OFFSET;
        levels[mel * FRAMES + frame] = level;
        highest = fmaxf(highest, level);
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        highest = fmaxf(highest, __shfl_xor_sync(~0u, highest, distance));
    }
    if (threadIdx.x % 32 == 0 && __float_as_int(highest) > maxima[clip]) {
        atomicMax(maxima + clip, __float_as_int(highest));
    }
}

__device__ float feature(float level, float lowest) { return (fmaxf(level, lowest) - LEVEL_OFFSET + 4) / 4; }

// One thread finishes four levels in place.
extern "C" __global__ void limit_range(float4* levels, const float* __restrict__ maxima) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    float lowest = maxima[index / (MELS * FRAMES / 4)] - 8;
    float4 x = levels[index];
    levels[index] = make_float4(feature(x.x, lowest), feature(x.y, lowest), feature(x.z, lowest), feature(x.w, lowest));
}
