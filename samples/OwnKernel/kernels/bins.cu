// Clears the bins from `cutoff` up, in rows of `bins`.
template <typename Bin>
__global__ void low_pass(Bin* spectra, int count, int bins, int cutoff) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count && index % bins >= cutoff) spectra[index] = Bin{};
}
