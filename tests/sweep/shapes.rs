//! The types in which each operation is tried.

use std::fmt;

use fastrand::Rng;

#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "i1", "i7", "i8", "i16", "i24", "i32", "i48", "i64", "i65", "i128", "i144", "i1023", "i1024",
    "half", "bfloat", "float", "double", "x86_fp80", "fp128", "ptr",
];

#[rustfmt::skip]
const ELEMENTS: &[&str] = &[
    "i1", "i7", "i8", "i16", "i24", "i32", "i64", "i65", "i128", "half", "float", "double", "ptr",
];

const SHORT_LENGTHS: &[u32] = &[1, 2, 3, 4, 5, 7, 8, 9, 17];

/// Longest first, so that the first that the proof accepts is near its limit.
pub const LONG_LENGTHS: &[u32] = &[8192, 4096, 2048, 1024, 512, 256, 128, 64];

#[rustfmt::skip]
const AGGREGATES: &[&str] = &[
    "{}", "[0 x i32]", "[3 x half]", "[2 x <1 x i1>]", "{ i1, i65, ptr }", "<{ i8, <3 x double>, [2 x i24] }>",
];

/// Near the proof's limits, and far beyond them.
#[rustfmt::skip]
pub const WIDE_AGGREGATES: &[&str] = &[
    "[1024 x i8]", "[1025 x i8]", "[64 x i1024]", "[4 x <1023 x i1>]", "[15 x <128 x i64>]", "[600 x <1024 x i64>]",
];

/// A type: a vector of `element` if it has `lanes`, or else `element` itself.
#[derive(Clone, Copy)]
pub struct Shape {
    pub lanes: Option<u32>,
    pub element: &'static str,
}

impl Shape {
    pub fn scalar(element: &'static str) -> Self {
        Self {
            lanes: None,
            element,
        }
    }

    /// As many values of another type.
    pub fn of(self, element: &'static str) -> Self {
        Self { element, ..self }
    }

    /// A literal, without its type, that has `number` in every lane.
    pub fn literal(self, number: i32) -> String {
        let is_integer = self.element.starts_with('i');
        let lane = format!("{number}{}", if is_integer { "" } else { ".0" });
        match self.lanes {
            Some(_) => format!("splat ({} {lane})", self.element),
            None => lane,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Some(lanes) => write!(formatter, "<{lanes} x {}>", self.element),
            None => formatter.write_str(self.element),
        }
    }
}

/// Every scalar and small aggregate, and a short vector of each element.
pub fn common(rng: &mut Rng) -> Vec<Shape> {
    let vectors = ELEMENTS.iter().map(|element| Shape {
        lanes: rng.choice(SHORT_LENGTHS).copied(),
        element,
    });
    let others = SCALARS.iter().chain(AGGREGATES).copied().map(Shape::scalar);
    others.chain(vectors).collect()
}

/// The elements of vectors, in a random order.
pub fn shuffled_elements(rng: &mut Rng) -> Vec<&'static str> {
    let mut elements = ELEMENTS.to_vec();
    rng.shuffle(&mut elements);
    elements
}

/// The second types to try beside `first`, for an operation that has two.
pub fn partners(first: Shape, rng: &mut Rng) -> Vec<Shape> {
    let mut elements = vec!["i32", "half", "double", "ptr"];
    elements.extend(rng.choose_multiple(SCALARS.iter().copied(), 3));
    elements.into_iter().map(|it| first.of(it)).collect()
}
