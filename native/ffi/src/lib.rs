//! The C exports: thin wrappers that return a [`Status`](status::Status) and let no panic out.
//!
//! # Safety
//! These rules hold for every export, so none repeats them. A handle is null or came from this library, is of
//! the kind the parameter names, and has not been freed. A result pointer is null or writable. A data pointer
//! is null or valid for the size that the call implies. A null is refused with a status.

mod buffers;
mod cache;
mod choice;
mod devices;
mod kernels;
mod ops;
mod options;
#[cfg(windows)]
mod pin_module;
mod plans;
mod pointers;
mod single_item;
mod status;
mod streams;
mod text;

use interoptopus::{Inventory, InventoryBuilder, constant, extra_type, function};

/// Every export, for the generator of the C# bindings.
pub fn inventory() -> Inventory {
    InventoryBuilder::new()
        .register(constant!(devices::WARPFFT_DEVICE_CPU))
        .register(constant!(devices::WARPFFT_DEVICE_AUTO))
        .register(constant!(options::WARPFFT_MAX_DEVICES))
        .register(constant!(plans::WARPFFT_MAX_DIMENSIONS))
        .register(constant!(ops::fft::WARPFFT_MAX_RANK))
        .register(constant!(ops::filters::WARPFFT_MAX_BUTTERWORTH_SECTIONS))
        .register(constant!(ops::pipeline::WARPFFT_MAX_PIPELINE_ARRAYS))
        .register(extra_type!(ops::pipeline::NativeNode))
        .register(extra_type!(ops::pipeline::NativeUnary))
        .register(extra_type!(ops::pipeline::NativeBinary))
        .register(extra_type!(ops::pipeline::NativeReduction))
        .register(extra_type!(ops::pipeline::NativePadMode))
        .register(extra_type!(plans::ProgressState))
        .register(function!(text::warpfft_version))
        .register(function!(text::warpfft_report))
        .register(function!(text::warpfft_last_error))
        .register(function!(text::warpfft_text_free))
        .register(function!(devices::warpfft_gpu_count))
        .register(function!(devices::warpfft_device_resolve))
        .register(function!(devices::warpfft_device_properties))
        .register(function!(devices::warpfft_device_free_memory))
        .register(function!(devices::warpfft_device_synchronize))
        .register(function!(buffers::warpfft_buffer_allocate))
        .register(function!(buffers::warpfft_buffer_write))
        .register(function!(buffers::warpfft_buffer_read))
        .register(function!(buffers::warpfft_buffer_copy))
        .register(function!(buffers::warpfft_buffer_transfer))
        .register(function!(buffers::warpfft_buffer_fill))
        .register(function!(buffers::warpfft_buffer_slice))
        .register(function!(buffers::warpfft_buffer_wrap))
        .register(function!(buffers::warpfft_buffer_range))
        .register(function!(buffers::warpfft_buffer_expose))
        .register(function!(buffers::warpfft_buffer_free))
        .register(function!(buffers::warpfft_pinned_allocate))
        .register(function!(buffers::warpfft_pinned_register))
        .register(function!(buffers::warpfft_pinned_free))
        .register(function!(streams::warpfft_stream_create))
        .register(function!(streams::warpfft_stream_default))
        .register(function!(streams::warpfft_stream_wrap))
        .register(function!(streams::warpfft_stream_handle))
        .register(function!(streams::warpfft_stream_synchronize))
        .register(function!(streams::warpfft_stream_record))
        .register(function!(streams::warpfft_stream_wait))
        .register(function!(streams::warpfft_stream_free))
        .register(function!(streams::warpfft_event_synchronize))
        .register(function!(streams::warpfft_event_seconds))
        .register(function!(streams::warpfft_event_free))
        .register(function!(kernels::warpfft_compile))
        .register(function!(kernels::warpfft_code_kernels))
        .register(function!(kernels::warpfft_module_load))
        .register(function!(kernels::warpfft_module_kernel))
        .register(function!(kernels::warpfft_module_variable))
        .register(function!(kernels::warpfft_module_launch))
        .register(function!(kernels::warpfft_module_free))
        .register(function!(cache::warpfft_cache_clear))
        .register(function!(cache::warpfft_cache_usage))
        .register(function!(cache::warpfft_cache_set_budget))
        .register(function!(plans::warpfft_plan_info))
        .register(function!(plans::warpfft_plan_describe))
        .register(function!(plans::warpfft_plan_scratch_bytes))
        .register(function!(plans::warpfft_plan_run_host))
        .register(function!(plans::warpfft_plan_run_buffers))
        .register(function!(plans::warpfft_plan_free))
        .register(function!(single_item::warpfft_single_item_create))
        .register(function!(single_item::warpfft_single_item_run))
        .register(function!(single_item::warpfft_single_item_free))
        .register(function!(ops::fft::warpfft_fft_create))
        .register(function!(ops::fft::warpfft_fft_run))
        .register(function!(ops::fft::warpfft_fft_destination_length))
        .register(function!(ops::fft::warpfft_next_fast_length))
        .register(function!(ops::signal::warpfft_signal_create))
        .register(function!(ops::signal::warpfft_window))
        .register(function!(ops::mel::warpfft_mel_create))
        .register(function!(ops::polyphase::warpfft_resampling_create))
        .register(function!(ops::convolution::warpfft_convolution_create))
        .register(function!(ops::zoom::warpfft_zoom_create))
        .register(function!(ops::partitioned::warpfft_tail_create))
        .register(function!(ops::partitioned::warpfft_tail_add))
        .register(function!(ops::partitioned::warpfft_tail_reset))
        .register(function!(ops::partitioned::warpfft_tail_free))
        .register(function!(ops::filters::warpfft_band_check))
        .register(function!(ops::filters::warpfft_design_fir))
        .register(function!(ops::filters::warpfft_design_butterworth))
        .register(function!(ops::filters::warpfft_design_notch))
        .register(function!(ops::filters::warpfft_sections_normalise))
        .register(function!(ops::filters::warpfft_iir_run))
        .register(function!(ops::wavelet::warpfft_wavelet_create))
        .register(function!(ops::wavelet::warpfft_wavelet_names))
        .register(function!(ops::wavelet::warpfft_wavelet_filters))
        .register(function!(ops::solve::warpfft_solve_create))
        .register(function!(ops::pipeline::warpfft_pipeline_create))
        .register(function!(ops::pipeline::warpfft_constants_create))
        .register(function!(ops::pipeline::warpfft_constants_set))
        .register(function!(ops::pipeline::warpfft_constants_set_buffer))
        .register(function!(ops::pipeline::warpfft_constants_free))
        .inventory()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `DeviceTests` in C# holds the same numbers.
    #[test]
    fn layouts_are_those_that_csharp_expects() {
        assert_eq!(size_of::<status::Status>(), 4);
        assert_eq!(size_of::<text::Text>(), 16);
        assert_eq!(size_of::<options::NativeOptions>(), 40);
        assert_eq!(size_of::<plans::PlanCall>(), 96);
        assert_eq!(size_of::<ops::fft::FftRequest>(), 160);
        assert_eq!(size_of::<ops::signal::SignalRequest>(), 144);
        assert_eq!(size_of::<ops::wavelet::WaveletRequest>(), 88);
        assert_eq!(size_of::<ops::solve::SolveRequest>(), 64);
        assert_eq!(size_of::<devices::DeviceProperties>(), 240);
    }
}
