use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul};

use crate::size::Count;

/// A figure that is exact, or lies between two bounds. Unknown is at least 0, with no upper bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Amount {
    least: u128,
    most: u128,
}

const UNBOUNDED: u128 = u128::MAX;
/// A figure saturates here, so that differences fit a signed integer.
const LARGEST: u128 = i128::MAX as u128;

impl Amount {
    pub const ZERO: Self = Self { least: 0, most: 0 };
    pub const ONE: Self = Self { least: 1, most: 1 };
    pub const UNKNOWN: Self = Self { least: 0, most: UNBOUNDED };

    pub fn new(value: u128) -> Self {
        Self::between(value, Some(value))
    }

    /// `most` is `None` where nothing bounds the figure.
    pub fn between(least: u128, most: Option<u128>) -> Self {
        let least = least.min(LARGEST);
        Self { least, most: most.map_or(UNBOUNDED, |most| most.clamp(least, LARGEST)) }
    }

    /// The figure, or its lower bound.
    pub fn value(self) -> u128 {
        self.least
    }

    /// The figure, or its upper bound.
    pub fn at_most(self) -> Option<u128> {
        (self.most != UNBOUNDED).then_some(self.most)
    }

    /// The upper bound, or else the lower one.
    pub fn highest_known(self) -> u128 {
        self.at_most().unwrap_or(self.least)
    }

    /// The figure, or a lower bound that says more than 0.
    pub fn known(self) -> Option<u128> {
        (self.least > 0 || self.is_exact()).then_some(self.least)
    }

    pub fn is_exact(self) -> bool {
        self.least == self.most
    }

    /// Drops the upper bound unless `exact`.
    pub fn exact_if(self, exact: bool) -> Self {
        if exact { self } else { Self { most: UNBOUNDED, ..self } }
    }

    /// Rounds to the nearest integer.
    pub fn divided(self, divisor: u128) -> Self {
        let divisor = divisor.max(1);
        let share = |value: u128| (value + divisor / 2) / divisor;
        Self::between(share(self.least), self.at_most().map(share))
    }
}

impl From<Count> for Amount {
    fn from(count: Count) -> Self {
        count.get().map_or_else(|| Self::between(count.lower().get().unwrap_or(0), count.upper().get()), Self::new)
    }
}

impl From<u64> for Amount {
    fn from(value: u64) -> Self {
        Self::new(value.into())
    }
}

impl Add for Amount {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let most = self.at_most().zip(other.at_most()).map(|(a, b)| a + b);
        Self::between(self.least + other.least, most)
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Amount {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        let most = self.at_most().zip(other.at_most()).map(|(a, b)| a.saturating_mul(b));
        Self::between(self.least.saturating_mul(other.least), most)
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_add_and_multiply() {
        let some = Amount::between(2, Some(5));
        assert_eq!(some * Amount::new(3) + Amount::ONE, Amount::between(7, Some(16)));
        assert_eq!((some + Amount::UNKNOWN).at_most(), None);
        assert_eq!(Amount::UNKNOWN * Amount::ZERO, Amount::ZERO);
        assert_eq!(Amount::between(0, Some(9)).known(), None);
    }
}
