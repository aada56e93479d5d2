//! After its first, a call on the CPU allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use warpfft_core::signal::*;
use warpfft_core::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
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
static ALLOCATOR: Counting = Counting;

fn request(family: Family, dimensions: &[usize], device: Option<Device>) -> Request {
    let axes = (0..dimensions.len().cast_signed()).map(|index| AxisChoice { index, ..AxisChoice::default() });
    Request {
        family,
        precision: Precision::Double,
        shape: Shape { dimensions: dimensions.into(), axes: axes.collect(), ..Shape::default() },
        batch: None,
        norm: Norm::Backward,
        devices: device.into_iter().collect(),
        threads: Some(1),
        memory_budget: None,
        expected_calls: None,
        engine: Engine::BuiltIn,
        effort: Effort::Estimate,
    }
}

#[test]
fn plans_and_one_call_transforms_allocate_only_at_first() {
    let cosine = Family::Trigonometric(TrigKind::Cosine, Variant::Two);
    let (input, mut output) = (vec![0f64; 1 << 20], vec![0f64; 1 << 20]);
    let data = (input.as_ptr().cast(), output.as_mut_ptr().cast());
    for (family, dimensions, items, device) in [
        (Family::Fourier(Domain::Complex), &[64][..], 1, None),
        (Family::Fourier(Domain::Real), &[1009], 5, None),
        (Family::Fourier(Domain::Real), &[100_000], 2, Some(Device::Cpu)),
        (Family::Fourier(Domain::Real), &[30, 20, 10], 40, Some(Device::Cpu)),
        (cosine, &[500, 400], 2, Some(Device::Cpu)),
    ] {
        for direction in [Direction::Forward, Direction::Inverse] {
            let problem = Problem::new(request(family, dimensions, device)).unwrap();
            let task = problem.task(direction).unwrap();
            let lengths = (task.input.reach(items), task.output.reach(items));
            let plan = Plan::new(problem, direction).unwrap();
            // SAFETY: the arrays are longer than any case needs.
            let both = || unsafe {
                plan.run_host(direction, data, Amount { lengths, items: None }, None).unwrap();
                cache::SHARED
                    .transform((request(family, dimensions, device), direction), data, lengths, None)
                    .unwrap();
            };
            let before = ALLOCATIONS.get();
            both();
            let after_first = ALLOCATIONS.get();
            both();
            assert!(after_first > before, "the count works");
            assert_eq!(ALLOCATIONS.get(), after_first, "{family:?} {dimensions:?} {direction:?}");
        }
    }
}

#[test]
fn so_do_the_plans_behind_streams() {
    let window = Window { shape: WindowShape::Hann, length: 256, is_symmetric: false };
    let frames = |estimate| {
        let (scaling, rate) = (Scaling::Density, 1.0);
        SignalOperation::Spectral(Spectral {
            estimate,
            window,
            overlap: 128,
            transform_length: 512,
            is_detrended: true,
            scaling,
            rate,
        })
    };
    let filter = Convolution {
        filter: &[0; 400],
        filter_counts: [1, 50],
        rows: 1,
        mode: Mode::Valid,
        is_correlation: false,
    };
    for operation in [
        frames(Estimate::Spectrogram(BinFormat::Decibels)),
        frames(Estimate::Welch),
        SignalOperation::Convolution(filter),
    ] {
        let (precision, domain, threads) = (Precision::Double, Domain::Real, Some(1));
        let settings =
            Settings { device: None, threads, memory_budget: None, expected_calls: None, is_cached: false };
        let request = SignalRequest { operation, precision, domain, length: 3000, settings };
        let plan = SignalPlan::new(&request).unwrap();
        let (input, mut output) = (vec![0f64; 3000], vec![0f64; plan.sizes().output]);
        let lengths = [input.len(), output.len()];
        let data = SignalData {
            inputs: [input.as_ptr().cast(), std::ptr::null()],
            output: output.as_mut_ptr().cast(),
            lengths,
        };
        let counts = [(); 2].map(|()| {
            // SAFETY: the lengths are the arrays'.
            unsafe { plan.run_host(data, None) }.unwrap();
            ALLOCATIONS.get()
        });
        assert_eq!(counts[0], counts[1], "{operation:?}");
    }
}
