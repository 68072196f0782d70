//! Sets of integers, as intervals, and what each operation does to them.
//!
//! Operations wrap: flags such as `nsw` are ignored, so a range also holds once guards drop them.

use ir_model::IntPredicate::{self, *};
use ir_model::opcode::Opcode::{self, *};

/// The widest integers that have ranges.
pub const MAX_RANGE_BITS: u32 = 128;

/// The integers of one width that lie in both intervals and end in `zeros` zero bits. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub bits: u32,
    /// The least and the greatest, read as unsigned.
    pub unsigned: (u128, u128),
    /// The least and the greatest, read as signed.
    pub signed: (i128, i128),
    pub zeros: u32,
}

impl Range {
    pub fn full(bits: u32) -> Self {
        let unused = 128 - bits;
        Self {
            bits,
            unsigned: (0, u128::MAX >> unused),
            signed: (i128::MIN >> unused, i128::MAX >> unused),
            zeros: 0,
        }
    }

    /// Just `value`, truncated to the width.
    pub fn constant(bits: u32, value: i128) -> Self {
        let unused = 128 - bits;
        let (unsigned, signed) = (
            (value as u128) << unused >> unused,
            value << unused >> unused,
        );
        Self {
            bits,
            unsigned: (unsigned, unsigned),
            signed: (signed, signed),
            zeros: value.trailing_zeros().min(bits - 1),
        }
    }

    /// From zero to `max`, read as unsigned.
    pub fn up_to(bits: u32, max: u128) -> Self {
        Self::new(bits, Some((0, max)), None, 0)
    }

    /// An interval that is missing, or too wide for the type, is left open.
    fn new(
        bits: u32,
        unsigned: Option<(u128, u128)>,
        signed: Option<(i128, i128)>,
        zeros: u32,
    ) -> Self {
        let full = Self::full(bits);
        let range = Self {
            bits,
            unsigned: within(unsigned, full.unsigned).unwrap_or(full.unsigned),
            signed: within(signed, full.signed).unwrap_or(full.signed),
            zeros: zeros.min(bits - 1),
        };
        range.tightened().unwrap_or(full)
    }

    /// Narrows each interval by the other and by `zeros`. None if no value is left.
    fn tightened(mut self) -> Option<Self> {
        let (unused, low_bits) = (128 - self.bits, (1_u128 << self.zeros) - 1);
        let to_signed = |value: u128| (value << unused) as i128 >> unused;
        let to_unsigned = |value: i128| (value as u128) << unused >> unused;
        for _ in 0..2 {
            let (min, max) = self.unsigned;
            let (min, max) = ordered((min.checked_add(low_bits)? & !low_bits, max & !low_bits))?;
            self.unsigned = (min, max);
            if to_signed(min) <= to_signed(max) {
                self.signed = intersect(self.signed, (to_signed(min), to_signed(max)));
            }
            let ((min, max), low_bits) = (self.signed, low_bits as i128);
            let (min, max) = ordered((min.checked_add(low_bits)? & !low_bits, max & !low_bits))?;
            self.signed = (min, max);
            if to_unsigned(min) <= to_unsigned(max) {
                let implied = (to_unsigned(min), to_unsigned(max));
                self.unsigned = ordered(intersect(self.unsigned, implied))?;
            }
        }
        Some(self)
    }

    /// Whether it may hold `value`, truncated to the width.
    pub fn contains(self, value: i128) -> bool {
        let value = Self::constant(self.bits, value);
        self.join(value) == self
    }

    /// The smallest range that holds both.
    pub fn join(self, other: Self) -> Self {
        Self {
            bits: self.bits,
            unsigned: hull(self.unsigned, other.unsigned),
            signed: hull(self.signed, other.signed),
            zeros: self.zeros.min(other.zeros),
        }
    }

    /// Like [`join`](Self::join), but each bound that moves jumps to the next of the `thresholds`, or to
    /// the end of the type. A loop's counter then settles in a few steps.
    pub fn widen(self, other: Self, thresholds: &[i128]) -> Self {
        fn jump<T: Ord + Copy>(
            old: (T, T),
            new: (T, T),
            full: (T, T),
            stops: impl Iterator<Item = T> + Clone,
        ) -> (T, T) {
            let below = stops.clone().filter(|&stop| stop <= new.0).max();
            let above = stops.filter(|&stop| stop >= new.1).min();
            let (below, above) = (below.unwrap_or(full.0), above.unwrap_or(full.1));
            let min = if new.0 < old.0 { below } else { old.0 };
            (min, if new.1 > old.1 { above } else { old.1 })
        }
        let (new, full) = (self.join(other), Self::full(self.bits));
        let stops = (thresholds.iter()).map(|&stop| Self::constant(self.bits, stop));
        let unsigned_stops = stops.clone().map(|stop| stop.unsigned.0);
        let unsigned = jump(self.unsigned, new.unsigned, full.unsigned, unsigned_stops);
        let signed_stops = stops.map(|stop| stop.signed.0);
        let signed = jump(self.signed, new.signed, full.signed, signed_stops);
        Self::new(self.bits, Some(unsigned), Some(signed), new.zeros)
    }

    /// The values for which `icmp predicate` is true against some value of `other`; none if there are none.
    pub fn constrain(mut self, predicate: IntPredicate, other: Self) -> Option<Self> {
        let (unsigned, signed) = (&mut self.unsigned, &mut self.signed);
        let strict = matches!(predicate, Ult | Ugt | Slt | Sgt);
        match predicate {
            Eq => {
                *unsigned = intersect(*unsigned, other.unsigned);
                *signed = intersect(*signed, other.signed);
            }
            Ne if other.unsigned.0 == other.unsigned.1 => {
                let excluded = other.unsigned.0;
                unsigned.0 = unsigned.0.checked_add((unsigned.0 == excluded).into())?;
                unsigned.1 = unsigned.1.checked_sub((unsigned.1 == excluded).into())?;
                signed.0 = signed.0.checked_add((signed.0 == other.signed.0).into())?;
                signed.1 = signed.1.checked_sub((signed.1 == other.signed.0).into())?;
            }
            Ne => {}
            Ult | Ule => unsigned.1 = unsigned.1.min(other.unsigned.1.checked_sub(strict.into())?),
            Ugt | Uge => unsigned.0 = unsigned.0.max(other.unsigned.0.checked_add(strict.into())?),
            Slt | Sle => signed.1 = signed.1.min(other.signed.1.checked_sub(strict.into())?),
            Sgt | Sge => signed.0 = signed.0.max(other.signed.0.checked_add(strict.into())?),
        }
        self.tightened()
    }

    /// The results of `add`, `sub`, `mul` or `shl`, if it cannot break `nuw`.
    pub fn without_unsigned_wrap(self, opcode: Opcode, other: Self) -> Option<(u128, u128)> {
        let (opcode, right) = other.as_factor(opcode)?;
        let apply = match opcode {
            Add => u128::checked_add,
            Sub => u128::checked_sub,
            Mul => u128::checked_mul,
            _ => return None,
        };
        let results = corners(self.unsigned, right.unsigned, apply);
        within(results, Self::full(self.bits).unsigned)
    }

    /// The results of `add`, `sub`, `mul` or `shl`, if it cannot break `nsw`.
    pub fn without_signed_wrap(self, opcode: Opcode, other: Self) -> Option<(i128, i128)> {
        // The factor of a shift by 127 does not fit in an `i128`, and would be read as negative.
        if opcode == Shl && other.unsigned.1 >= 127 {
            return None;
        }
        let (opcode, right) = other.as_factor(opcode)?;
        let apply = match opcode {
            Add => i128::checked_add,
            Sub => i128::checked_sub,
            Mul => i128::checked_mul,
            _ => return None,
        };
        let results = corners(self.signed, right.signed, apply);
        within(results, Self::full(self.bits).signed)
    }

    /// Restates a `shl` by this amount as a `mul` by powers of two, which are measured in 128 bits.
    fn as_factor(self, opcode: Opcode) -> Option<(Opcode, Self)> {
        if opcode != Shl {
            return Some((opcode, self));
        }
        let (min, max) = self.shift_amounts()?;
        Some((Mul, Self::new(128, Some((1 << min, 1 << max)), None, 0)))
    }

    /// The least and the greatest, if all are valid amounts for a shift of this width.
    pub fn shift_amounts(self) -> Option<(u32, u32)> {
        let (min, max) = self.unsigned;
        (max < self.bits.into()).then_some((min as u32, max as u32))
    }

    /// The results of a binary operation. A division by zero has none, and a long shift may have any.
    pub fn binary(self, opcode: Opcode, other: Self) -> Self {
        let (bits, (min, max), (right_min, right_max)) = (self.bits, self.unsigned, other.unsigned);
        let shared_zeros = self.zeros.min(other.zeros);
        let arithmetic = |zeros| {
            // Adding a negative number is a subtraction, which may stay in the unsigned range.
            let unsigned = self.without_unsigned_wrap(opcode, other).or_else(|| {
                let negated = (other.signed.1.unsigned_abs(), other.signed.0.unsigned_abs());
                corners(self.unsigned, negated, u128::checked_sub)
                    .filter(|_| opcode == Add && other.signed.1 < 0)
            });
            let signed = self.without_signed_wrap(opcode, other);
            Self::new(bits, unsigned, signed, zeros)
        };
        let unsigned = |min, max, zeros| Self::new(bits, Some((min, max)), None, zeros);
        let signed = |interval, zeros| Self::new(bits, None, interval, zeros);
        let all_ones = u128::MAX.unbounded_shr((max | right_max).leading_zeros());
        match (opcode, other.shift_amounts()) {
            (Add | Sub, _) => arithmetic(shared_zeros),
            (Mul, _) => arithmetic(self.zeros + other.zeros),
            (Shl, Some((least, _))) => arithmetic(self.zeros + least),
            (LShr, Some((least, most))) => unsigned(min >> most, max >> least, 0),
            (AShr, Some((least, most))) => {
                let shift = |value: i128, by: i128| Some(value >> by);
                signed(corners(self.signed, (least.into(), most.into()), shift), 0)
            }
            (And, _) => unsigned(0, max.min(right_max), self.zeros.max(other.zeros)),
            (Or, _) => unsigned(min.max(right_min), all_ones, shared_zeros),
            (Xor, _) => unsigned(0, all_ones, shared_zeros),
            (UDiv, _) => unsigned(min / right_max.max(1), max / right_min.max(1), 0),
            (URem, _) => unsigned(0, max.min(right_max.saturating_sub(1)), shared_zeros),
            (SDiv, _) if other.signed.0 > 0 => {
                signed(corners(self.signed, other.signed, i128::checked_div), 0)
            }
            (SRem, _) if other.signed.0 > 0 => {
                let (most, (min, max)) = (other.signed.1 - 1, self.signed);
                let remainders = (min.clamp(-most, 0), max.clamp(0, most));
                signed(Some(remainders), shared_zeros)
            }
            _ => Self::full(bits),
        }
    }

    /// The results of `zext`, `sext` or `trunc` to a width.
    pub fn cast(self, opcode: Opcode, bits: u32) -> Self {
        let unsigned = Some(self.unsigned).filter(|_| opcode != SExt);
        let signed = Some(self.signed).filter(|_| opcode != ZExt);
        Self::new(bits, unsigned, signed, self.zeros)
    }

    /// The results of `llvm.abs`. That of the least integer is itself.
    pub fn abs(self) -> Self {
        let (min, max) = self.signed;
        Self::up_to(self.bits, min.unsigned_abs().max(max.unsigned_abs()))
    }
}

/// The least and the greatest result of an operation that is monotonic in each operand.
fn corners<T: Ord + Copy>(a: (T, T), b: (T, T), apply: fn(T, T) -> Option<T>) -> Option<(T, T)> {
    let (p, q) = (apply(a.0, b.0)?, apply(a.0, b.1)?);
    let (r, s) = (apply(a.1, b.0)?, apply(a.1, b.1)?);
    Some(hull((p.min(q), p.max(q)), (r.min(s), r.max(s))))
}

fn hull<T: Ord>(a: (T, T), b: (T, T)) -> (T, T) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn intersect<T: Ord>(a: (T, T), b: (T, T)) -> (T, T) {
    (a.0.max(b.0), a.1.min(b.1))
}

fn ordered<T: Ord>(interval: (T, T)) -> Option<(T, T)> {
    (interval.0 <= interval.1).then_some(interval)
}

fn within<T: Ord>(inner: Option<(T, T)>, outer: (T, T)) -> Option<(T, T)> {
    inner.filter(|inner| outer.0 <= inner.0 && inner.1 <= outer.1)
}
