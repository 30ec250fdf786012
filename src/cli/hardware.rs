//! The options that name a device, or give its rates.

use clap::Args;

use crate::base::error::{Result, bail};
use crate::base::units::parse_quantity;
use crate::view::plan::devices::Device;

#[derive(Args)]
pub struct Processor {
    /// Such as T4, A100, H100-PCIe, MI300X or TPU-v5e, or a name as the driver prints it
    #[arg(long, value_name = "NAME", value_parser = Device::named)]
    device: Option<Device>,
    /// One device's peak FLOP/s, such as 19.5T
    #[arg(long, value_name = "RATE", value_parser = positive_rate)]
    peak_flops: Option<f64>,
}

#[derive(Args)]
pub struct Hardware {
    #[command(flatten)]
    processor: Processor,
    /// The device's memory bandwidth in bytes a second, such as 900GB
    #[arg(long, value_name = "RATE", value_parser = positive_rate)]
    bandwidth: Option<f64>,
}

impl Processor {
    pub fn device(&self) -> Option<Device> {
        Device::customised(self.device, self.peak_flops, None)
    }
}

impl Hardware {
    pub fn is_given(&self) -> bool {
        self.processor.device().is_some() || self.bandwidth.is_some()
    }

    pub fn device(&self) -> Result<Device> {
        match Device::customised(self.processor.device, self.processor.peak_flops, self.bandwidth) {
            Some(device) if device.bandwidth > 0.0 => Ok(device),
            _ => bail!("times need a device: name one with --device, or give both --peak-flops and --bandwidth"),
        }
    }
}

pub fn device_memory(name: &str) -> Result<u128, String> {
    let device = Device::named(name).map_err(|fault| fault.to_string())?;
    device.memory.map(u128::from).ok_or("its memory size is not known; give one with --fit".into())
}

/// A number of bytes, or a device's memory.
pub fn memory_size(text: &str) -> Result<u128, String> {
    match Device::named(text).ok().and_then(|device| device.memory) {
        Some(bytes) => Ok(bytes.into()),
        None => parse_quantity(text, true).map_err(|fault| format!("{fault}, or name a device such as A100")),
    }
}

fn positive_rate(text: &str) -> Result<f64, String> {
    Some(parse_quantity(text, true)? as f64).filter(|&rate| rate > 0.0).ok_or("a rate must be above 0".into())
}
