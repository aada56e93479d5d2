// What a careful user writes round cuFFT: every kernel moves each byte once, 16 bytes a thread where rows allow it.
// The compiler is given REAL, LENGTH, HOP and DETREND.

typedef REAL real;
const int WIDE = 16 / sizeof(real), BINS = LENGTH / 2 + 1;
struct __align__(16) Wide { real at[WIDE]; };
struct __align__(2 * sizeof(real)) Bin { real re, im; };

// A block of 128 threads for each frame. The window has the scaling.
extern "C" __global__ void __launch_bounds__(128) frame(const Wide* __restrict__ signal, const Wide* __restrict__ window, Wide* frames) {
    const int ROUNDS = LENGTH / WIDE / 128;
    Wide held[ROUNDS];
    real sum = 0;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        held[round] = signal[(size_t)blockIdx.x * (HOP / WIDE) + round * 128 + threadIdx.x];
        for (int part = 0; DETREND && part < WIDE; part++) sum += held[round].at[part];
    }
    if (DETREND) {
        __shared__ real sums[4];
        for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
        if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
        __syncthreads();
        sum = (sums[0] + sums[1] + sums[2] + sums[3]) / LENGTH;
    }
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        Wide weights = window[round * 128 + threadIdx.x];
        for (int part = 0; part < WIDE; part++) held[round].at[part] = (held[round].at[part] - sum) * weights.at[part];
        frames[(size_t)blockIdx.x * (LENGTH / WIDE) + round * 128 + threadIdx.x] = held[round];
    }
}

__device__ real one_sided(real power, unsigned bin) { return bin == 0 || bin == LENGTH / 2 ? power : 2 * power; }

// A thread for each 16 bytes of powers.
extern "C" __global__ void power(const Wide* __restrict__ bins, Wide* powers, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Wide pair[2] = {bins[2 * (size_t)index], bins[2 * (size_t)index + 1]}, result;
#pragma unroll
    for (int part = 0; part < WIDE; part++) {
        const real* bin = &pair[2 * part / WIDE].at[2 * part % WIDE];
        result.at[part] = one_sided(bin[0] * bin[0] + bin[1] * bin[1], (index * WIDE + part) % BINS);
    }
    powers[index] = result;
}

// Both sums have a thread for each bin of each 64 rows.
extern "C" __global__ void sum_powers(const Bin* __restrict__ bins, real* sums, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const Bin* column = bins + (size_t)(index / BINS) * 64 * BINS + index % BINS;
    real sum = 0;
#pragma unroll 16
    for (int row = 0; row < 64; row++) {
        Bin bin = column[row * BINS];
        sum += bin.re * bin.re + bin.im * bin.im;
    }
    sums[index] = one_sided(sum, index % BINS);
}

extern "C" __global__ void sum_rows(const real* __restrict__ rows, real* sums, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    const real* column = rows + (size_t)(index / BINS) * 64 * BINS + index % BINS;
    real sum = 0;
#pragma unroll
    for (int row = 0; row < 64; row++) sum += column[row * BINS];
    sums[index] = sum;
}

// A thread for each 16 bytes of bins. The gains have the scaling.
extern "C" __global__ void multiply(Wide* bins, const Wide* __restrict__ gains, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Wide a = bins[index], b = gains[index % (2 * LENGTH / WIDE)], product;
#pragma unroll
    for (int re = 0; re < WIDE; re += 2) {
        product.at[re] = a.at[re] * b.at[re] - a.at[re + 1] * b.at[re + 1];
        product.at[re + 1] = a.at[re] * b.at[re + 1] + a.at[re + 1] * b.at[re];
    }
    bins[index] = product;
}
