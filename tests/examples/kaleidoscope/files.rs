//! The file runner.

use std::{fs, io};

use crate::{Run, example};

const MANDELBROT: &str = "examples/kaleidoscope/mandelbrot.ks";

fn run_file(contents: &[u8]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ks"), contents).unwrap();
    Run::of(example("kaleidoscope").arg("a.ks").current_dir(&folder))
}

fn shade(cx: f64, cy: f64) -> char {
    let orbit = std::iter::successors(Some((0.0, 0.0)), |&(x, y)| {
        Some((x * x - y * y + cx, 2.0 * x * y + cy))
    });
    match orbit
        .take(99)
        .take_while(|(x, y)| x * x + y * y < 4.0)
        .count()
    {
        ..5 => ' ',
        5..8 => '.',
        8..14 => '+',
        14..99 => '*',
        _ => '#',
    }
}

#[test]
fn it_draws_the_mandelbrot_set() {
    let line =
        |row| (-52..=20).map(move |column| shade(f64::from(column) / 25.0, f64::from(row) / 12.0));
    let expected: String = (-14..=14).flat_map(|row| line(row).chain(['\n'])).collect();
    assert_eq!(
        Run::of(example("kaleidoscope").arg(MANDELBROT)).success(),
        expected
    );
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let saved =
        b"\xef\xbb\xbfextern printd(x); # caf\xe9\r\ndef f(x)\r\n\tx\r\n\t+ 1\r\nprintd(f(2))";
    assert_eq!(run_file(saved).success(), "3.000000\n");
    assert_eq!(run_file(b"").success(), "");
}

#[test]
fn a_file_stops_at_its_first_mistake() {
    let mistake = run_file(b"extern printd(x);\nprintd(y);\nprintd(1);").failure();
    assert_eq!(mistake, "a.ks:2:8: there is no variable `y`\n");
}

#[test]
fn a_missing_file_is_named() {
    let message = Run::of(example("kaleidoscope").arg("missing.ks")).failure();
    assert_eq!(
        message,
        format!(
            "missing.ks: {}\n",
            fs::File::open("missing.ks").unwrap_err()
        )
    );
}

#[test]
fn a_closed_pipe_ends_the_program() {
    let mut command = example("kaleidoscope");
    let (_, writer) = io::pipe().unwrap();
    let message = Run::of(command.arg(MANDELBROT).stdout(writer)).failure();
    assert!(message.contains("pipe"), "{message}");
}
