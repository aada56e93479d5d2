//! After its first call on the CPU, a plan allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use warpfft_core::device::Device;
use warpfft_core::ops::fft::{
    self, AxisChoice, Effort, Engine, Family, FftRequest, Norm, Shape, TrigKind, Variant,
};
use warpfft_core::ops::signal::{
    self, BinFormat, Convolution, Estimate, Mode, Scaling, SignalKind, SignalRequest, Spectral, Window,
    WindowShape,
};
use warpfft_core::ops::{Domain, FORWARD, INVERSE, Precision};
use warpfft_core::plan::{Arguments, Array, Call, ExecutionOptions, Plan, Usage};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct CountingAllocator;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// More numbers than any case reads or writes.
const ARRAY_LENGTH: usize = 1 << 20;

fn options(usage: Usage, device: Option<Device>) -> ExecutionOptions {
    ExecutionOptions {
        devices: device.into_iter().collect(),
        max_threads: Some(1),
        usage,
        ..ExecutionOptions::default()
    }
}

/// Runs `items` items of `action`, and returns the count of allocations that the call and `make_plan` made.
fn allocations_of_call<P: AsRef<Plan>>(make_plan: impl Fn() -> P, action: usize, items: usize) -> usize {
    let mut input = vec![0f64; ARRAY_LENGTH];
    let mut output = vec![0f64; ARRAY_LENGTH];
    let before = ALLOCATIONS.get();
    let plan = make_plan();
    let shape = plan.as_ref().item_sizes(&Arguments::default()).unwrap();
    let call = Call { action, ..Call::default() };
    let input_length = items * if action == FORWARD { shape.input_length } else { shape.output_length };
    let output_length = plan.as_ref().destination_length(&call, input_length).unwrap();
    assert!(2 * input_length.max(output_length) <= ARRAY_LENGTH);
    let arrays = [
        Array { start: input.as_mut_ptr().cast(), length: input_length },
        Array { start: output.as_mut_ptr().cast(), length: output_length },
    ];
    // SAFETY: both arrays hold their lengths, even of complex numbers.
    unsafe { plan.as_ref().run_host(&call, &arrays, None) }.unwrap();
    ALLOCATIONS.get() - before
}

#[test]
fn fft_plans_and_one_call_transforms_allocate_only_at_first() {
    let cosine = Family::Trigonometric(TrigKind::Cosine, Variant::Two);
    for (family, dimensions, items, device) in [
        (Family::Fourier(Domain::Complex), &[64][..], 1, None),
        (Family::Fourier(Domain::Real), &[1009], 5, None),
        (Family::Fourier(Domain::Real), &[100_000], 2, Some(Device::Cpu)),
        (Family::Fourier(Domain::Real), &[30, 20, 10], 40, Some(Device::Cpu)),
        (cosine, &[500, 400], 2, Some(Device::Cpu)),
    ] {
        let axes =
            (0..dimensions.len().cast_signed()).map(|index| AxisChoice { index, ..AxisChoice::default() });
        let request = FftRequest {
            family,
            precision: Precision::Double,
            shape: Shape { dimensions: dimensions.into(), axes: axes.collect(), ..Shape::default() },
            batch: None,
            norm: Norm::Backward,
            engine: Engine::BuiltIn,
            effort: Effort::Estimate,
        };
        let plan = fft::plan(request.clone(), options(Usage::Repeated, device)).unwrap();
        let one_call_plan = || fft::plan(request.clone(), options(Usage::OneCall, device)).unwrap();
        for action in [FORWARD, INVERSE] {
            let both = || {
                allocations_of_call(|| &plan, action, items)
                    + allocations_of_call(one_call_plan, action, items)
            };
            assert!(both() > 0, "the allocations of a first call are counted");
            assert_eq!(both(), 0, "{family:?} {dimensions:?}, action {action}");
        }
    }
}

#[test]
fn streaming_and_one_call_signal_plans_allocate_only_at_first() {
    let spectral = |estimate| {
        SignalKind::Spectral(Spectral {
            estimate,
            window: Window {
                shape: WindowShape::Hann,
                parameter: 0.0.into(),
                length: 256,
                is_symmetric: false,
            },
            overlap: 128,
            transform_length: 512,
            is_detrended: true,
            scaling: Scaling::Density,
            sample_rate: 1.0.into(),
        })
    };
    let filter = Convolution { taps: 50, mode: Mode::Valid, is_correlation: false };
    for (kind, constants) in [
        (spectral(Estimate::Spectrogram(BinFormat::Decibels)), &[][..]),
        (spectral(Estimate::Welch), &[]),
        (SignalKind::Convolution(filter), &[0; 400]),
    ] {
        let request =
            SignalRequest { kind, precision: Precision::Double, domain: Domain::Real, length: 3000 };
        let plan = signal::plan(request, constants, options(Usage::Streaming, None)).unwrap();
        let one_call_plan = || signal::plan(request, constants, options(Usage::OneCall, None)).unwrap();
        let both =
            || allocations_of_call(|| &plan, FORWARD, 1) + allocations_of_call(one_call_plan, FORWARD, 1);
        assert!(both() > 0, "the allocations of a first call are counted");
        assert_eq!(both(), 0, "{kind:?}");
    }
}

#[test]
fn a_detached_row_outlives_its_plan_and_allocates_nothing() {
    let request = FftRequest {
        family: Family::Fourier(Domain::Real),
        precision: Precision::Double,
        shape: Shape {
            dimensions: [4][..].into(),
            axes: [AxisChoice::default()][..].into(),
            ..Shape::default()
        },
        batch: None,
        norm: Norm::Backward,
        engine: Engine::BuiltIn,
        effort: Effort::Estimate,
    };
    let plan = fft::plan(request, options(Usage::Repeated, Some(Device::Cpu))).unwrap();
    let item = plan.detach_single_item(FORWARD).unwrap();
    drop(plan);

    let mut samples = [5f64, 7.0, 9.0, 15.0];
    let mut bins = [0f64; 6];
    let input = Array { start: samples.as_mut_ptr().cast(), length: 4 };
    let output = Array { start: bins.as_mut_ptr().cast(), length: 3 };
    // SAFETY: both arrays hold their lengths.
    let run = |output| unsafe { item.run(input, output) };
    assert!(run(output));
    let before = ALLOCATIONS.get();
    assert!(run(output) && !run(Array { length: 2, ..output }));
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(bins, [36.0, 0.0, -4.0, 8.0, -8.0, 0.0]);
}
