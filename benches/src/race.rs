//! Times two sides in turn, so that whatever else the machine does falls on both.

use std::hint::black_box;
use std::time::{Duration, Instant};

const FEWEST_ROUNDS: usize = 3;
const BUDGET: Duration = Duration::from_millis(500);
/// Long enough to make the cost of reading the clock vanish.
const BATCH_SECONDS: f64 = 200e-6;

/// A figure for each side, such as its median time in seconds.
#[derive(Clone, Copy)]
pub struct Pair {
    pub ours: f64,
    pub peer: f64,
}

impl Pair {
    pub fn speedup(self) -> f64 {
        self.peer / self.ours
    }

    /// The share of one of `count` operations.
    pub fn per(self, count: usize) -> Self {
        Self {
            ours: self.ours / count as f64,
            peer: self.peer / count as f64,
        }
    }

    pub fn geometric_mean(pairs: &[Self]) -> Self {
        let mean = |side: fn(&Self) -> f64| {
            (pairs.iter().map(|pair| side(pair).ln()).sum::<f64>() / pairs.len() as f64).exp()
        };
        Self {
            ours: mean(|pair| pair.ours),
            peer: mean(|pair| pair.peer),
        }
    }
}

/// The result of `work`, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// Each side takes its own time, so that it can leave its preparation out.
pub fn race(mut ours: impl FnMut() -> f64, mut peer: impl FnMut() -> f64) -> Pair {
    let (start, mut our_times, mut peer_times) = (Instant::now(), Vec::new(), Vec::new());
    while our_times.len() < FEWEST_ROUNDS || start.elapsed() < BUDGET {
        our_times.push(ours());
        peer_times.push(peer());
    }
    Pair {
        ours: median(our_times),
        peer: median(peer_times),
    }
}

/// Races two calls that may be too short to time singly, and that must give the same answer.
pub fn race_calls<T: PartialEq>(
    name: &str,
    mut ours: impl FnMut() -> T,
    mut peer: impl FnMut() -> T,
) -> Pair {
    assert!(ours() == peer(), "the two sides of {name} disagree");
    let calls = (BATCH_SECONDS / batch(16, &mut peer) * 16.0).ceil() as usize;
    race(|| batch(calls, &mut ours), || batch(calls, &mut peer)).per(calls)
}

fn batch<T>(calls: usize, call: &mut impl FnMut() -> T) -> f64 {
    timed(|| (0..calls).for_each(|_| _ = black_box(call()))).1
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
