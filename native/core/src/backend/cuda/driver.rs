//! Finds the driver and its GPUs, once. Having none is a normal state, with a reason.

use std::sync::OnceLock;

use cudarc::driver::sys::CUresult;
use warpfft_kernels::ptx::MIN_DRIVER;

use super::GpuProperties;
use super::api::{Api, call};
use super::release::ReleaseQueue;
use crate::{Error, Result};

const NO_GPU: &str =
    "The NVIDIA driver is installed but sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.";

static DRIVER: OnceLock<std::result::Result<Driver, String>> = OnceLock::new();

/// A started driver with at least one GPU.
pub struct Driver {
    pub(super) api: Api,
    /// The newest CUDA that the driver supports, as 1000 major + 10 minor.
    pub version: i32,
    /// The GPUs, in the driver's order.
    pub gpus: Vec<GpuProperties>,
    /// One queue for each GPU.
    pub(super) releases: Vec<ReleaseQueue>,
}

/// A CUDA version as people write it.
pub fn version_text(version: i32) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

impl Driver {
    /// The driver, or why no GPU can be used. The first call starts it.
    pub fn get() -> std::result::Result<&'static Self, &'static str> {
        DRIVER.get_or_init(Self::start).as_ref().map_err(String::as_str)
    }

    /// The result of [`Self::get`], or `None` if nothing has tried to start the driver.
    pub(crate) fn if_started() -> Option<std::result::Result<&'static Self, &'static str>> {
        DRIVER.get().map(|_| Self::get())
    }

    /// The driver and its GPU `index`.
    pub fn with_gpu(index: usize) -> Result<(&'static Self, &'static GpuProperties)> {
        let absent =
            |reason: &str| Error::DeviceUnavailable(format!("GPU {index} is not available. {reason}"));
        let driver = Self::get().map_err(absent)?;
        let count = driver.gpus.len();
        let properties = driver
            .gpus
            .get(index)
            .ok_or_else(|| absent(&format!("The driver sees {count}, numbered from 0.")))?;
        Ok((driver, properties))
    }

    fn start() -> std::result::Result<Self, String> {
        let api = Api::load()?;
        // SAFETY: the flags must be 0.
        match unsafe { (api.functions.cuInit)(0) } {
            0 => {}
            status if status == CUresult::CUDA_ERROR_NO_DEVICE as u32 => return Err(NO_GPU.to_owned()),
            status => return Err(format!("The NVIDIA driver did not start: {}.", api.describe(status))),
        }
        let mut version = 0;
        let mut count = 0;
        // SAFETY: each call writes one integer.
        let gpus = unsafe {
            call!(api, cuDriverGetVersion(&mut version)).and(call!(api, cuDeviceGetCount(&mut count)))
        }
        .and_then(|()| {
            (0..count).map(|ordinal| GpuProperties::query(&api, ordinal)).collect::<Result<Vec<_>>>()
        })
        .map_err(|error| error.to_string())?;
        if version < MIN_DRIVER {
            let found = version_text(version);
            let needed = version_text(MIN_DRIVER);
            Err(format!("The NVIDIA driver supports CUDA {found}. Install one for CUDA {needed} or later."))
        } else if gpus.is_empty() {
            Err(NO_GPU.to_owned())
        } else {
            let releases = gpus.iter().map(|_| ReleaseQueue::default()).collect();
            Ok(Self { api, version, gpus, releases })
        }
    }
}
