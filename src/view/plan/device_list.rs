//! The known devices as a report.

use super::devices::DEVICES;
use crate::report::{Cell, Column, Report, Table, Unit, cells};
use crate::tensor::DType;

const SHOWN_TYPES: [DType; 4] = [DType::F32, DType::F16, DType::BF16, DType::I8];
const REMARK: &str = "Rates are peaks without sparsity. \
                      A type without a unit of its own has the rate of the one that it is computed in.";

pub fn report() -> Report {
    let rates = SHOWN_TYPES.map(|dtype| Column::new(dtype.name(), dtype.name(), Unit::FlopRate));
    let first = [
        Column::new("name", "device", Unit::Text),
        Column::new("memory_bytes", "memory", Unit::Bytes),
        Column::new("bandwidth", "bandwidth", Unit::ByteRate),
    ];
    let mut table = Table::new("devices", first.into_iter().chain(rates).chain([Column::text("source")]).collect());
    for device in DEVICES {
        let rates = SHOWN_TYPES.map(|dtype| Cell::from(device.peak(dtype)));
        table.push(
            cells![device.name, device.memory, device.bandwidth].into_iter().chain(rates).chain(cells![device.source]),
        );
    }
    let mut report = Report::new("devices");
    report.tables.push(table);
    report.remarks.push(REMARK.into());
    report
}
