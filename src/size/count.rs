use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

use indexmap::IndexMap;

use super::Dim;
use super::atom::Function;
use super::poly::Poly;
use super::scaled::{NUMBER, Operation, Scaled};
use super::unknown::{Value, Why, combine, negated, poly_of, value_of};

/// A number of elements or operations: a number, a formula, or unknown. A number saturates, for its user to refuse.
#[derive(Clone, Copy)]
pub struct Count(Form);

#[derive(Clone, Copy)]
enum Form {
    Number(u128),
    Formula { scale: i128, id: u32 },
    Unknown(Why),
}

impl Count {
    pub const UNKNOWN: Self = Self(Form::Unknown(Why::Unsaid));
    pub const ZERO: Self = Self(Form::Number(0));
    pub const ONE: Self = Self(Form::Number(1));

    #[inline]
    pub fn get(self) -> Option<u128> {
        if let Form::Number(count) = self.0 { Some(count) } else { None }
    }

    pub fn is_number(self) -> bool {
        self.get().is_some()
    }

    /// Whether it has symbols of any kind.
    pub fn is_symbolic(self) -> bool {
        matches!(self.0, Form::Formula { .. })
    }

    /// Whether it is exact: a number, or a formula in which the data has no say.
    pub fn is_known(self) -> bool {
        !self.is_unknown() && !self.depends_on_data()
    }

    /// Whether there is not even a symbol for it.
    pub fn is_unknown(self) -> bool {
        matches!(self.0, Form::Unknown(_))
    }

    pub fn product(dims: &[Dim]) -> Self {
        let times = |product: u64, dim: &Dim| product.checked_mul(dim.get()?.try_into().ok()?);
        if let Some(product) = dims.iter().try_fold(1, times) {
            return product.into();
        }
        // From the end, as an open size is most often the first.
        dims.iter().rfold(Self::ONE, |product, &dim| product * dim)
    }

    /// The logarithm to base 2, rounded up.
    pub fn log2(self) -> Self {
        match self.get() {
            Some(count) => u128::from(u128::BITS - count.saturating_sub(1).leading_zeros()).into(),
            None => self.operate(Operation::Apply(Function::Log2), Self::ZERO),
        }
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        self.combine(other.into(), u128::min, |a, b| a.operate(Operation::Apply(Function::Min), b))
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        self.combine(other.into(), u128::max, |a, b| a.operate(Operation::Apply(Function::Max), b))
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_unknown() { other } else { self }
    }

    /// See [`Dim::is_less`].
    pub fn is_less(self, other: Self) -> Option<bool> {
        match (self.get(), other.get()) {
            (Some(a), Some(b)) => Some(a < b),
            _ => Some(!self.operate(Operation::Apply(Function::AtLeast), other).dim().truth()?),
        }
    }

    #[inline(never)]
    fn of_formula(dim: Dim) -> Self {
        // A guard keeps a formula in open sizes from being negative, but none speaks for the data.
        if dim.depends_on_data() { Self::at_least_zero(dim.value()) } else { Self::of(dim.value()) }
    }

    pub fn dim(self) -> Dim {
        Dim::of(self.value())
    }

    #[inline]
    fn combine(self, other: Self, numbers: impl Fn(u128, u128) -> u128, formulas: fn(Self, Self) -> Self) -> Self {
        match (self.0, other.0) {
            (Form::Number(a), Form::Number(b)) => numbers(a, b).into(),
            _ => formulas(self, other),
        }
    }

    #[inline(never)]
    fn operate(self, operation: Operation, other: Self) -> Self {
        Self::of(combine(self.value(), operation, other.value()))
    }

    #[inline(never)]
    fn multiply(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO { Self::ZERO } else { self.operate(Operation::Mul, other) }
    }

    #[inline(never)]
    fn subtract(self, other: Self) -> Self {
        Self::at_least_zero(combine(self.value(), Operation::Add, negated(other.value())))
    }

    #[inline(never)]
    fn divide(self, divisor: Self) -> Self {
        let can_be_positive = !divisor.is_symbolic() || Dim::from(1).require_at_most(divisor.dim());
        if divisor == Self::ZERO || !can_be_positive {
            return Self::ZERO;
        }
        self.operate(Operation::Apply(Function::Floor), divisor)
    }

    pub(super) fn at_least_zero(value: Value) -> Self {
        match value {
            Ok(scaled) if scaled.is_never_negative() => Self::of(value),
            _ => Self::of(combine(value, Operation::Apply(Function::Max), Ok(0.into()))),
        }
    }

    pub(super) fn value(self) -> Value {
        match self.0 {
            Form::Number(count) => i128::try_from(count).map(Scaled::from).or(Err(Why::TooLarge)),
            Form::Formula { scale, id } => Ok(Scaled { scale, id }),
            Form::Unknown(why) => Err(why),
        }
    }

    pub(super) fn of(value: Value) -> Self {
        match value {
            Ok(Scaled { scale, id: NUMBER }) => u128::try_from(scale).map_or(Self::UNKNOWN, Self::from),
            Ok(Scaled { scale, id }) => Self(Form::Formula { scale, id }),
            Err(why) => Self(Form::Unknown(why)),
        }
    }
}

/// Unknowns are alike whatever their causes.
impl PartialEq for Count {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Form::Number(a), Form::Number(b)) => a == b,
            (Form::Formula { .. }, Form::Formula { .. }) => self.value() == other.value(),
            _ => self.is_unknown() && other.is_unknown(),
        }
    }
}

impl Eq for Count {}

impl Hash for Count {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value().ok().hash(state);
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Debug for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.python().or_else(|| Some(format!("≤{}", self.upper().python()?)));
        f.write_str(text.as_deref().unwrap_or("?"))
    }
}

impl From<Dim> for Count {
    #[inline]
    fn from(dim: Dim) -> Self {
        match dim.get() {
            Some(size @ 0..) => Self(Form::Number(size as u128)),
            _ => Self::of_formula(dim),
        }
    }
}

impl From<u128> for Count {
    #[inline]
    fn from(count: u128) -> Self {
        Self(Form::Number(count))
    }
}

impl From<u64> for Count {
    fn from(count: u64) -> Self {
        u128::from(count).into()
    }
}

impl From<i32> for Count {
    fn from(count: i32) -> Self {
        Dim::from(count).into()
    }
}

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        (count as u128).into()
    }
}

/// A saturated count stays so.
fn unless_saturated(count: u128, result: u128) -> u128 {
    if count == u128::MAX { count } else { result }
}

impl<T: Into<Count>> Mul<T> for Count {
    type Output = Self;
    #[inline]
    fn mul(self, other: T) -> Self {
        self.combine(other.into(), u128::saturating_mul, Self::multiply)
    }
}

impl<T: Into<Count>> Add<T> for Count {
    type Output = Self;
    #[inline]
    fn add(self, other: T) -> Self {
        self.combine(other.into(), u128::saturating_add, |a, b| a.operate(Operation::Add, b))
    }
}

impl<T: Into<Count>> AddAssign<T> for Count {
    fn add_assign(&mut self, other: T) {
        *self = *self + other;
    }
}

/// Stops at zero, where formulas go negative on empty tensors.
impl<T: Into<Count>> Sub<T> for Count {
    type Output = Self;
    #[inline]
    fn sub(self, other: T) -> Self {
        self.combine(other.into(), |a, b| unless_saturated(a, a.saturating_sub(b)), Self::subtract)
    }
}

/// Rounds down. The divisor is zero only for an empty tensor, which costs nothing.
impl<T: Into<Count>> Div<T> for Count {
    type Output = Self;
    #[inline]
    fn div(self, other: T) -> Self {
        self.combine(other.into(), |a, b| unless_saturated(a, a.checked_div(b).unwrap_or(0)), Self::divide)
    }
}

/// Unlike a chain of `+`, it interns no partial sums.
impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        let mut plain = Self::ZERO;
        let mut alike: IndexMap<u32, Self, foldhash::fast::RandomState> = IndexMap::default();
        for count in counts {
            match count.0 {
                Form::Formula { id, .. } => *alike.entry(id).or_default() += count,
                _ => plain += count,
            }
        }
        let mut terms = Vec::new();
        for count in alike.values() {
            match poly_of(count.value()) {
                Ok(poly) => terms.extend_from_slice(poly.terms()),
                Err(why) => return Self::of(Err(why)),
            }
        }
        plain + Self::of(value_of(Poly::new(terms)))
    }
}
