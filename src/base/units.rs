//! Figures as people read and type them.

/// `1234567` as `1,234,567`.
pub fn grouped(value: u128) -> String {
    let digits = value.to_string();
    let mut text = String::with_capacity(digits.len() * 4 / 3);
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// tfprof's short form: an integer under 1000, or else two decimals in the largest unit that fits.
pub fn scaled(value: u128, units: &[&str]) -> String {
    let step = (1..units.len()).take_while(|&step| value >= 1000_u128.pow(step as u32)).count();
    let mut text = String::with_capacity(16);
    match step {
        0 => text.push_str(itoa::Buffer::new().format(value)),
        _ => push_ratio(&mut text, value, 1000_u64.pow(step as u32)),
    }
    text + units[step]
}

/// With two decimals, as printf rounds the ratio of two floats. Integers agree with it but on a tie, and are faster.
fn push_ratio(text: &mut String, value: u128, unit: u64) {
    let hundredth = unit / 100;
    match u64::try_from(value) {
        Ok(value) if value < 1 << 50 && value % hundredth != hundredth / 2 => {
            let hundredths = (value + hundredth / 2) / hundredth;
            text.push_str(itoa::Buffer::new().format(hundredths / 100));
            text.push('.');
            text.extend([hundredths / 10 % 10, hundredths % 10].map(|digit| char::from(b'0' + digit as u8)));
        }
        _ => text.push_str(&format!("{:.2}", value as f64 / unit as f64)),
    }
}

pub fn rounded(value: u128) -> String {
    scaled(value, &["", "k", "M", "G", "T", "P", "E"])
}

pub fn micros(value: u128) -> String {
    scaled(value, &["us", "ms", "sec"])
}

pub fn bytes(value: u128) -> String {
    const UNITS: [&str; 6] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    match (1..UNITS.len()).rfind(|step| value >> (10 * step) > 0) {
        None => format!("{value} B"),
        Some(step) => format!("{:.2} {}", value as f64 / (1_u64 << (10 * step)) as f64, UNITS[step]),
    }
}

/// At least three significant digits, and two decimals under 100.
pub fn real(value: f64) -> String {
    match value.abs() {
        999.95.. => format!("{}{}", if value < 0.0 { "-" } else { "" }, grouped(value.abs().round() as u128)),
        99.995.. => format!("{value:.1}"),
        size if size >= 0.1 || size == 0.0 => format!("{value:.2}"),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).min(12.0) as usize),
    }
}

/// A figure with an SI prefix, such as `1.55 TB/s`.
pub fn prefixed(value: f64, unit: &str) -> String {
    const PREFIXES: [(&str, f64); 9] = [
        ("P", 1e15),
        ("T", 1e12),
        ("G", 1e9),
        ("M", 1e6),
        ("k", 1e3),
        ("", 1.0),
        ("m", 1e-3),
        ("µ", 1e-6),
        ("n", 1e-9),
    ];
    let (prefix, scale) = PREFIXES.into_iter().find(|prefix| value >= prefix.1).unwrap_or(if value == 0.0 {
        ("", 1.0)
    } else {
        ("n", 1e-9)
    });
    format!("{} {prefix}{unit}", real(value / scale))
}

/// Reads `5G`, `1.5e9`, `30_000` or `11GiB`. A lone `B` is a billion, as tfprof prints it, unless bytes are meant.
pub fn parse_quantity(text: &str, is_bytes: bool) -> Result<u128, String> {
    let invalid = || format!("{text:?} is no quantity; write it like 5G, 30M, 1.5e9 or 11GiB");
    let plain = text.trim().replace('_', "").to_lowercase();
    let plain = plain.trim_end_matches("/s").trim_end_matches("flops").trim_end_matches("flop");
    let (number, suffix) = plain.split_at(plain.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len());
    let power = |prefix: &str| {
        ["", "k", "m", "g", "t", "p"].iter().position(|known| *known == prefix).map(|power| power as u32)
    };
    let scale = match suffix {
        "b" if !is_bytes => Some(1_000_000_000),
        _ if suffix.ends_with("ib") || suffix.ends_with('i') => {
            power(suffix.trim_end_matches('b').trim_end_matches('i')).map(|power| 1024_u128.pow(power))
        }
        _ => power(suffix.strip_suffix('b').unwrap_or(suffix)).map(|power| 1000_u128.pow(power)),
    };
    // In integers, so that a budget of 4.1G is not 4,099,999,999.
    let exact = || {
        let (mantissa, exponent) = number
            .trim()
            .split_once('e')
            .map_or(Some((number.trim(), 0)), |(mantissa, exponent)| Some((mantissa, exponent.parse::<u32>().ok()?)))?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
        Some(
            digits.checked_mul(scale?)?.checked_mul(10_u128.checked_pow(exponent)?)?
                / 10_u128.checked_pow(fraction.len() as u32)?,
        )
    };
    exact().ok_or_else(invalid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unit_is_chosen_before_rounding() {
        assert_eq!(scaled(999_999, &["", "k", "m", "b"]), "1000.00k");
        assert_eq!(scaled(999, &["", "k"]), "999");
    }

    #[test]
    fn a_ratio_is_rounded_as_floats_are() {
        for value in (1_000..20_000).chain([1_004_999, 1_005_000, 1_005_001, u128::MAX]) {
            assert_eq!(scaled(value, &["", "k"]), format!("{:.2}k", value as f64 / 1e3));
        }
    }

    #[test]
    fn quantities_are_exact() {
        assert_eq!(parse_quantity("4.1G", false), Ok(4_100_000_000));
        assert_eq!(parse_quantity("10.38b", false), Ok(10_380_000_000));
        assert_eq!(parse_quantity("11GiB", true), Ok(11 << 30));
        assert_eq!(parse_quantity("512B", true), Ok(512));
        assert_eq!(parse_quantity("1.5e9", false), Ok(1_500_000_000));
        assert_eq!(parse_quantity("900 GB/s", true), Ok(900_000_000_000));
        assert!(parse_quantity("-1", false).is_err() && parse_quantity("G", false).is_err());
    }
}
