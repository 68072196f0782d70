//! Columns of numbers, all of one length.

use fastrand::Rng;

pub struct Table {
    rows: usize,
    columns: Vec<(&'static str, Column)>,
}

pub enum Column {
    U8(Vec<u8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Table {
    /// Made-up orders, the same in every run.
    pub fn generate(rows: usize) -> Self {
        fn random<T>(rows: usize, seed: u64, value: fn(&mut Rng) -> T) -> Vec<T> {
            let mut rng = Rng::with_seed(seed);
            (0..rows).map(|_| value(&mut rng)).collect()
        }
        let columns = vec![
            ("id", Column::I64((1..).take(rows).collect())),
            ("qty", Column::I32(random(rows, 1, |rng| rng.i32(0..=50)))),
            ("delta", Column::I16(random(rows, 2, |rng| rng.i16(..)))),
            ("region", Column::U8(random(rows, 3, |rng| rng.u8(..)))),
            (
                "price",
                Column::F64(random(rows, 4, |rng| {
                    f64::from(rng.u32(1..=20_000)) / 100.0
                })),
            ),
            (
                "discount",
                Column::F32(random(rows, 5, |rng| rng.f32() / 2.0)),
            ),
        ];
        Self { rows, columns }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> &[(&'static str, Column)] {
        &self.columns
    }
}

impl Column {
    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32(_) | Self::F64(_))
    }

    pub fn as_ptr(&self) -> *const u8 {
        match self {
            Self::U8(values) => values.as_ptr(),
            Self::I16(values) => values.as_ptr().cast(),
            Self::I32(values) => values.as_ptr().cast(),
            Self::I64(values) => values.as_ptr().cast(),
            Self::F32(values) => values.as_ptr().cast(),
            Self::F64(values) => values.as_ptr().cast(),
        }
    }
}
