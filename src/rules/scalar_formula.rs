//! Arithmetic on single values that have symbols in them. A comparison stays a formula until something branches on it.

use super::scalar::ScalarOp::{self, *};
use crate::size::Dim;
use crate::tensor::Scalar;

pub fn unary(op: ScalarOp, value: Scalar) -> Option<Scalar> {
    let Scalar::Ratio(numerator, denominator) = value else { return of_integer(op, value.dim()).map(Scalar::from) };
    let divisor = i64::from(denominator);
    Some(match op {
        Neg | Abs | Relu => Scalar::ratio(of_integer(op, numerator)?, denominator),
        Floor => Scalar::ratio(numerator / divisor, 1),
        Ceil => Scalar::ratio(numerator.div_ceil(divisor), 1),
        Round if denominator == 1 => value,
        Square => binary(Mul, value, value)?,
        _ => return None,
    })
}

pub fn binary(op: ScalarOp, left: Scalar, right: Scalar) -> Option<Scalar> {
    let is_float = |value| matches!(value, Scalar::Float(_) | Scalar::Ratio(..));
    if let Some(divisor) = halvings(right).filter(|_| op == Mul) {
        of_fractions(Div, fraction(left)?, (divisor.into(), 1))
    } else if is_float(left) || is_float(right) {
        of_fractions(op, fraction(left)?, fraction(right)?)
    } else {
        of_integers(op, left.dim(), right.dim()).map(Scalar::from)
    }
}

fn not(flag: Dim) -> Dim {
    Dim::from(1) - flag
}

fn negated(value: Dim) -> Dim {
    Dim::from(0) - value
}

fn of_integer(op: ScalarOp, a: Dim) -> Option<Dim> {
    Some(match op {
        Neg => negated(a),
        Abs => a.max(negated(a)),
        Square => a * a,
        Sign => a.min(1).max(-1),
        Relu => a.max(0),
        Floor | Ceil | Round => a,
        Not => not(a),
        _ => return None,
    })
}

fn compared(op: ScalarOp, a: Dim, b: Dim) -> Option<Dim> {
    Some(match op {
        Less => b.test_at_least(a + 1),
        LessEqual => b.test_at_least(a),
        Greater => a.test_at_least(b + 1),
        GreaterEqual => a.test_at_least(b),
        Equal => a.test_equal(b),
        NotEqual => not(a.test_equal(b)),
        _ => return None,
    })
}

fn of_integers(op: ScalarOp, a: Dim, b: Dim) -> Option<Dim> {
    // The same quotient with a divisor that is not negative.
    let upright = || match Dim::from(0).is_surely_at_most(b) || !b.is_negative()? {
        true => Some((a, b)),
        false => Some((negated(a), negated(b))),
    };
    let shift = || Some(Dim::from(2).pow(b.get()?.try_into().ok()?));
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul | And => a * b,
        Or => not(not(a) * not(b)),
        Div => upright().map(|(a, b)| a.div_towards_zero(b))?,
        FloorDiv => upright().map(|(a, b)| a / b)?,
        Rem => a - b * of_integers(Div, a, b)?,
        FloorMod => a - b * of_integers(FloorDiv, a, b)?,
        Pow => a.pow(b.get()?.try_into().ok()?),
        Max => a.max(b),
        Min => a.min(b),
        ShiftLeft => a * shift()?,
        ShiftRight => a / shift()?,
        _ => compared(op, a, b)?,
    })
}

/// A numerator and a denominator.
type Fraction = (Dim, i64);

const FINEST_FRACTION: i64 = 64;
const MOST_HALVINGS: u32 = 12;

/// The power of two that a factor finer than [`FINEST_FRACTION`] divides by. Converters write a division so.
fn halvings(factor: Scalar) -> Option<i64> {
    let Scalar::Float(factor) = factor else { return None };
    let mut divisors = (FINEST_FRACTION.ilog2() + 1..=MOST_HALVINGS).map(|bits| 1_i64 << bits);
    divisors.find(|&divisor| factor * divisor as f64 == 1.0)
}

/// Only a fraction of a small power of two is exact as a float. With any other, rounding would decide sizes.
fn fraction(value: Scalar) -> Option<Fraction> {
    match value {
        Scalar::Ratio(numerator, denominator) => {
            let is_exact = denominator.is_power_of_two() && i64::from(denominator) <= FINEST_FRACTION;
            is_exact.then_some((numerator, denominator.into()))
        }
        Scalar::Float(value) if value.abs() < f64::from(1 << 24) => {
            let mut denominators = (0..=FINEST_FRACTION.ilog2()).map(|bits| 1_i64 << bits);
            let denominator = denominators.find(|&denominator| (value * denominator as f64).fract() == 0.0)?;
            Some((Dim::from((value * denominator as f64) as i64), denominator))
        }
        Scalar::Int(_) | Scalar::Sym(_) => Some((value.dim(), 1)),
        _ => None,
    }
}

fn of_fractions(op: ScalarOp, (a, over_a): Fraction, (b, over_b): Fraction) -> Option<Scalar> {
    let common = over_a.max(over_b);
    let (left, right) = (a * (common / over_a), b * (common / over_b));
    let (numerator, denominator) = match op {
        Add | Sub | Min | Max | FloorMod => (of_integers(op, left, right)?, common),
        FloorDiv => (of_integers(op, left, right)?, 1),
        Mul => (a * b, over_a * over_b),
        Div => (left, right.get().filter(|&divisor| divisor > 0)?),
        _ => return compared(op, left, right).map(Scalar::from),
    };
    Some(Scalar::ratio(numerator, denominator.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::size::{Substitution, Symbol};
    use crate::tensor::DType;

    /// Each step on the symbol must give what it gives on every number.
    fn check(steps: impl Fn(Scalar) -> Scalar) {
        let symbol = Symbol::input("length", 1);
        let formula = steps(symbol.dim().into());
        for size in 1..40 {
            let sizes = Substitution::of(symbol, size.into());
            assert_eq!(formula.substituted(&sizes), steps(Scalar::Int(size)), "{formula:?} at {size}");
        }
    }

    #[test]
    fn integers_with_symbols_follow_those_without() {
        let arithmetic = [Add, Sub, Mul, Div, FloorDiv, Rem, FloorMod, Max, Min];
        for op in arithmetic.into_iter().chain([Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual]) {
            for operand in [-4, 3] {
                check(|size| op.binary(Sub.binary(size, Scalar::Int(20)), Scalar::Int(operand)));
            }
        }
        for op in [Neg, Abs, Square, Sign, Relu] {
            check(|size| op.unary(Sub.binary(size, Scalar::Int(20))));
        }
        check(|size| Or.binary(Less.binary(size, Scalar::Int(5)), Not.unary(Less.binary(size, Scalar::Int(9)))));
    }

    #[test]
    fn a_size_passes_through_floats() {
        let scaled =
            |size: Scalar, op: ScalarOp, by| op.binary(size.cast(DType::F32), Scalar::Float(by)).cast(DType::F32);
        check(|size| scaled(size, Mul, 1.5).cast(DType::I32));
        check(|size| Ceil.unary(scaled(size, Div, 3.0)).cast(DType::I64));
        check(|size| Ceil.unary(scaled(Mul.binary(size, Scalar::Int(9)), Mul, 1.0 / 128.0)).cast(DType::I32));
        check(|size| scaled(size, Sub, 7.5).cast(DType::I32));
        assert_eq!(scaled(Symbol::input("length", 1).dim().into(), Mul, 0.3), Scalar::Unknown);
    }
}
