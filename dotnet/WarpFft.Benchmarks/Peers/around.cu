// The kernels that a careful user would run before and after cuFFT. Each moves every byte once, with 16-byte accesses
// where the rows allow it.
// REAL, LENGTH, HOP and DETREND are defined on the compiler's command line.

typedef REAL real;
const int WIDTH = 16 / sizeof(real);
const int BINS = LENGTH / 2 + 1;
struct __align__(16) Vector { real at[WIDTH]; };
struct __align__(2 * sizeof(real)) Bin { real re, im; };

// A block of 128 threads for each frame. The window includes the scale factor.
extern "C" __global__ void __launch_bounds__(128) frame(
    const Vector* __restrict__ signal, const Vector* __restrict__ window, Vector* frames) {
    const int ROUNDS = LENGTH / WIDTH / 128;
    Vector samples[ROUNDS];
    real sum = 0;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        samples[round] = signal[(size_t)blockIdx.x * (HOP / WIDTH) + round * 128 + threadIdx.x];
        for (int part = 0; DETREND && part < WIDTH; part++) sum += samples[round].at[part];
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
        Vector weights = window[round * 128 + threadIdx.x];
        for (int part = 0; part < WIDTH; part++) {
            samples[round].at[part] = (samples[round].at[part] - sum) * weights.at[part];
        }
        frames[(size_t)blockIdx.x * (LENGTH / WIDTH) + round * 128 + threadIdx.x] = samples[round];
    }
}

__device__ real one_sided(real power, unsigned bin) { return bin == 0 || bin == LENGTH / 2 ? power : 2 * power; }

// One thread writes 16 bytes of powers.
extern "C" __global__ void power(const Vector* __restrict__ bins, Vector* powers, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Vector pair[2] = {bins[2 * (size_t)index], bins[2 * (size_t)index + 1]};
    Vector result;
#pragma unroll
    for (int part = 0; part < WIDTH; part++) {
        const real* bin = &pair[2 * part / WIDTH].at[2 * part % WIDTH];
        result.at[part] = one_sided(bin[0] * bin[0] + bin[1] * bin[1], (index * WIDTH + part) % BINS);
    }
    powers[index] = result;
}

// In both summing kernels, one thread adds up one bin over 64 rows.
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

// One thread multiplies 16 bytes of bins. The gains include the scale factor.
extern "C" __global__ void multiply(Vector* bins, const Vector* __restrict__ gains, unsigned count) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) return;
    Vector a = bins[index];
    Vector b = gains[index % (2 * LENGTH / WIDTH)];
    Vector product;
#pragma unroll
    for (int re = 0; re < WIDTH; re += 2) {
        product.at[re] = a.at[re] * b.at[re] - a.at[re + 1] * b.at[re + 1];
        product.at[re + 1] = a.at[re] * b.at[re + 1] + a.at[re + 1] * b.at[re];
    }
    bins[index] = product;
}
