//! Prints each figure beside its target.

use crate::race::Pair;

#[derive(Clone, Copy)]
pub enum Target {
    /// The peer takes at least this many times as long.
    Speed(f64),
    /// We take at most this many times as long.
    Cost(f64),
    /// We take at most this many seconds longer.
    Within(f64),
    None,
}

pub fn heading(title: &str) {
    println!("\n{title}\n{:44}{:>11}{:>11}", "", "ir!", "peer");
}

pub fn line(name: &str, pair: Pair, target: Target) {
    let (speed, extra) = (pair.speedup(), pair.ours - pair.peer);
    let outcome = match target {
        Target::Speed(least) => judged(
            &format!("{speed:6.2}x the speed"),
            speed >= least,
            &format!("{least}x"),
        ),
        Target::Cost(most) => judged(
            &format!("{:6.2}x the time", 1.0 / speed),
            1.0 / speed <= most,
            &format!("{most}x"),
        ),
        Target::Within(most) => judged(
            &format!("{:+6.2} ns", extra * 1e9),
            extra <= most,
            &duration(most),
        ),
        Target::None => format!("{speed:6.2}x the speed"),
    };
    println!(
        "  {name:42}{:>11}{:>11}  {outcome}",
        duration(pair.ours),
        duration(pair.peer)
    );
}

pub fn judged(figure: &str, is_met: bool, target: &str) -> String {
    format!(
        "{figure:20}{} {target}",
        if is_met { "meets" } else { "MISSES" }
    )
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        _ if seconds < 1e-6 => format!("{:.2} ns", seconds * 1e9),
        _ if seconds < 1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ if seconds < 1.0 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
