// The kernels that a careful user would run between cuFFT's transforms for the jobs of ImageBenchmark.cs. Each moves
// every byte once, with coalesced accesses. The sizes are defined on the compiler's command line: an image is ROWS x
// COLUMNS, a pattern TAPS x TAPS, and a tile TILE_ROWS x TILE_COLUMNS. Unlike WarpFft, they do not look for NaN.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float2 product(float re, float im, float other_re, float other_im) {
    return make_float2(re * other_re - im * other_im, re * other_im + im * other_re);
}

// Two complex numbers times two others, or times their conjugates if the sign is -1.
__device__ float4 products(float4 a, float4 b, float sign) {
    float2 first = product(a.x, a.y, b.x, sign * b.y);
    float2 second = product(a.z, a.w, b.z, sign * b.w);
    return make_float4(first.x, first.y, second.x, second.y);
}

// Multiplies `count` pairs of bins by gains that repeat every `period` pairs.
extern "C" __global__ void multiply(float4* bins, const float4* __restrict__ gains, int sign, int period, int count) {
    unsigned index = THREAD;
    if (index < count) bins[index] = products(bins[index], gains[index % (unsigned)period], sign);
}

extern "C" __global__ void convert(const uchar4* __restrict__ pixels, float4* values, int offset, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    uchar4 x = pixels[index];
    values[index] = make_float4(x.x - offset, x.y - offset, x.z - offset, x.w - offset);
}

extern "C" __global__ void whiten(float4* bins, const float4* __restrict__ reference, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    float4 cross = products(reference[index % (ROWS * (COLUMNS / 2 + 1) / 2)], bins[index], -1);
    float a = rsqrtf(cross.x * cross.x + cross.y * cross.y + 1e-30f);
    float b = rsqrtf(cross.z * cross.z + cross.w * cross.w + 1e-30f);
    bins[index] = make_float4(a * cross.x, a * cross.y, b * cross.z, b * cross.w);
}

// A key has the bits of a height that is not negative, and then its index. Each warp offers its highest.
__device__ void offer_peak(float height, unsigned index, unsigned long long* peak) {
    unsigned long long key = (unsigned long long)__float_as_uint(height) << 32 | index;
    for (int distance = 16; distance > 0; distance /= 2) {
        key = max(key, __shfl_xor_sync(~0u, key, distance));
    }
    if (threadIdx.x % 32 == 0 && key > *peak) atomicMax(peak, key);
}

// A block searches four rows of one image.
extern "C" __global__ void find_peaks(const float4* __restrict__ images, unsigned long long* peaks) {
    float best = 0;
    unsigned place = 0;
    for (unsigned vector = threadIdx.x; vector < COLUMNS; vector += blockDim.x) {
        float4 four = images[blockIdx.x * COLUMNS + vector];
        float heights[4] = {fabsf(four.x), fabsf(four.y), fabsf(four.z), fabsf(four.w)};
#pragma unroll
        for (int part = 0; part < 4; part++) {
            if (heights[part] > best) {
                best = heights[part];
                place = 4 * vector + part;
            }
        }
    }
    offer_peak(best, blockIdx.x % (ROWS / 4) * 4 * COLUMNS + place, peaks + blockIdx.x / (ROWS / 4));
}

// A thread slides the sums of the pixels and of their squares down STRIP rows of one column.
extern "C" __global__ void column_sums(const unsigned char* __restrict__ pixels, int2* sums, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    unsigned first_row = index / COLUMNS * STRIP;
    unsigned start = first_row * COLUMNS + index % COLUMNS;
    int2 sum = make_int2(0, 0);
#pragma unroll
    for (int row = 0; row < TAPS + STRIP - 1; row++) {
        if (first_row + row < ROWS) {
            int entering = pixels[start + row * COLUMNS];
            int leaving = row >= TAPS ? pixels[start + (row - TAPS) * COLUMNS] : 0;
            sum = make_int2(sum.x + entering - leaving, sum.y + entering * entering - leaving * leaving);
            if (row >= TAPS - 1) sums[start + (row - TAPS + 1) * COLUMNS] = sum;
        }
    }
}

// A block of COLUMNS / 4 threads scores one row, from the prefix sums of its column sums. Those may wrap around.
extern "C" __global__ void best_score(
    const int2* __restrict__ sums, const float* __restrict__ products, unsigned long long* peak) {
    __shared__ uint2 prefixes[COLUMNS + 1];
    __shared__ uint2 warp_totals[32];
    unsigned row_start = blockIdx.x * COLUMNS;
    uint2 own[4];
    uint2 total = make_uint2(0, 0);
#pragma unroll
    for (int part = 0; part < 4; part++) {
        int2 sum = sums[row_start + 4 * threadIdx.x + part];
        own[part] = total = make_uint2(total.x + sum.x, total.y + sum.y);
    }
    for (int distance = 1; distance < 32; distance *= 2) {
        uint2 other = make_uint2(__shfl_up_sync(~0u, total.x, distance), __shfl_up_sync(~0u, total.y, distance));
        if (threadIdx.x % 32 >= distance) total = make_uint2(total.x + other.x, total.y + other.y);
    }
    if (threadIdx.x % 32 == 31) warp_totals[threadIdx.x / 32] = total;
    __syncthreads();
    uint2 before = make_uint2(total.x - own[3].x, total.y - own[3].y);
    for (int warp = 0; warp < threadIdx.x / 32; warp++) {
        before = make_uint2(before.x + warp_totals[warp].x, before.y + warp_totals[warp].y);
    }
    if (threadIdx.x == 0) prefixes[0] = make_uint2(0, 0);
#pragma unroll
    for (int part = 0; part < 4; part++) {
        prefixes[4 * threadIdx.x + part + 1] = make_uint2(before.x + own[part].x, before.y + own[part].y);
    }
    __syncthreads();

    float best = 0;
    unsigned place = 0;
    for (unsigned column = threadIdx.x; column <= COLUMNS - TAPS; column += blockDim.x) {
        long long sum = prefixes[column + TAPS].x - prefixes[column].x;
        long long squares = prefixes[column + TAPS].y - prefixes[column].y;
        float variation = (float)(squares * (TAPS * TAPS) - sum * sum) / (TAPS * TAPS);
        float score = variation > 0 ? products[row_start + column] * rsqrtf(variation) : 0;
        if (score > best) {
            best = score;
            place = row_start + column;
        }
    }
    offer_peak(best, place, peak);
}

#define HOP_ROWS (TILE_ROWS - TAPS + 1)
#define HOP_COLUMNS (TILE_COLUMNS - TAPS + 1)
#define TILES_ACROSS ((COLUMNS + HOP_COLUMNS - 1) / HOP_COLUMNS)

// A thread writes four values of the overlapping tiles.
extern "C" __global__ void cut_tiles(const float* __restrict__ image, float4* tiles, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    unsigned tile = index / (TILE_ROWS * TILE_COLUMNS / 4);
    unsigned row = tile / TILES_ACROSS * HOP_ROWS + index / (TILE_COLUMNS / 4) % TILE_ROWS - TAPS / 2;
    unsigned first = tile % TILES_ACROSS * HOP_COLUMNS + index % (TILE_COLUMNS / 4) * 4 - TAPS / 2;
    auto pixel = [&](unsigned column) { return row < ROWS && column < COLUMNS ? image[row * COLUMNS + column] : 0; };
    tiles[index] = make_float4(pixel(first), pixel(first + 1), pixel(first + 2), pixel(first + 3));
}

// A thread writes four pixels of the result.
extern "C" __global__ void join_tiles(const float* __restrict__ tiles, float4* image, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    unsigned row = index / (COLUMNS / 4);
    unsigned first = index % (COLUMNS / 4) * 4;
    auto pixel = [&](unsigned column) {
        unsigned tile = row / HOP_ROWS * TILES_ACROSS + column / HOP_COLUMNS;
        return tiles[(tile * TILE_ROWS + row % HOP_ROWS + TAPS - 1) * TILE_COLUMNS + column % HOP_COLUMNS + TAPS - 1];
    };
    image[index] = make_float4(pixel(first), pixel(first + 1), pixel(first + 2), pixel(first + 3));
}

__device__ float ratio(float observed, float blurred) { return observed == 0 ? 0 : observed / blurred; }

extern "C" __global__ void divide_into(const float4* __restrict__ observed, float4* volume, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    float4 a = observed[index];
    float4 b = volume[index];
    volume[index] = make_float4(ratio(a.x, b.x), ratio(a.y, b.y), ratio(a.z, b.z), ratio(a.w, b.w));
}

extern "C" __global__ void update(
    const float4* estimate, const float4* __restrict__ factors, float4* next, int count) {
    unsigned index = THREAD;
    if (index >= count) return;
    float4 a = estimate[index];
    float4 b = factors[index];
    next[index] = make_float4(a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w);
}
