//! Mutates IR at random, and fails if reading or checking it panics or hangs.
//!
//! `IR_FUZZ_SECONDS` sets how long it runs and `IR_FUZZ_SEED` where it starts. The files under
//! `IR_CORPUS`, if that is set, are mutated too.

mod cases;

use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use cases::Case;
use fastrand::Rng;

/// No input of this size takes nearly as long, even unoptimised on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
const LARGEST_SEED: usize = 20_000;

const PIECES: &str = "#x #( ),* )* _ @#x {} rust yield ? var if else for unsigned to step loop break continue while rows: %rows.break & \
    ... ( ) [ ] { } < > , = * : ! \" ; /* \\ %0 @0 !0 #0 $c 0 -1 \
    4294967295 18446744073709551615 340282366920938463463374607431768211456 1.0e999 0xK 0xH7E00 s0xF i0 i1 \
    i8388608 void label token metadata ptr x86_amx vscale opaque poison zeroinitializer splat \u{FEFF} é";
const GRAMMARS: [&str; 3] = [
    "; grammar: instruction\n",
    "; grammar: blocks\n",
    "; grammar: function\n",
];

/// A text cut into words and single bytes between them.
type Pieces = Vec<Vec<u8>>;

fn cut(text: &[u8]) -> Pieces {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let code: Vec<u8> = lines
        .filter(|line| !line.starts_with(b";") || line.starts_with(b"; grammar"))
        .flatten()
        .copied()
        .collect();
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#$._-".contains(byte);
    code.chunk_by(|a, b| in_word(a) && in_word(b) || (*a, *b) == (b' ', b' '))
        .map(<[u8]>::to_vec)
        .collect()
}

fn seeds() -> Vec<Pieces> {
    let corpus = env::var_os("IR_CORPUS")
        .into_iter()
        .flat_map(|folder| cases::files(folder.as_ref()));
    // These pass the checker, so many of their mutants reach the proof and the guards.
    let proofs = cases::files(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/proof").as_ref());
    let proofs = proofs.into_iter().flat_map(|path| {
        let text = fs::read_to_string(path).unwrap();
        let module = |text| format!("; allow undefined_behavior\n; {text}").into_bytes();
        text.split("\n; ===").map(module).collect::<Vec<_>>()
    });
    let texts = cases::all()
        .into_iter()
        .map(|case| case.text)
        .chain(proofs)
        .chain(corpus.map(|path| fs::read(path).unwrap()));
    texts
        .filter(|text| text.len() <= LARGEST_SEED)
        .map(|text| cut(&text))
        .filter(|pieces| !pieces.is_empty())
        .collect()
}

/// Whether one word can stand for another and still parse, so that the mutant reaches the checker.
fn alike(a: &[u8], b: &[u8]) -> bool {
    let class = |word: &[u8]| match word {
        [b'i', b'0'..=b'9', ..] | b"ptr" | b"void" | b"float" | b"double" | b"label" | b"token" => {
            b't'
        }
        [b'%' | b'@' | b'-' | b'0'..=b'9', ..] | b"null" | b"undef" | b"poison" | b"#x" => b'v',
        [b'a'..=b'z', ..] => b'w',
        _ => word.first().copied().unwrap_or(0),
    };
    class(a) == class(b) && a != b
}

fn mutate(pieces: &mut Pieces, seeds: &[Pieces], rng: &mut Rng) {
    let at = rng.usize(..pieces.len());
    let end = (at + rng.usize(1..12)).min(pieces.len());
    let other = &seeds[rng.usize(..seeds.len())];
    let extra: Vec<_> = PIECES
        .split_whitespace()
        .map(|piece| piece.as_bytes().to_vec())
        .collect();
    match rng.u8(..14) {
        0 => pieces[at].clear(),
        1 => pieces[at..end].fill(Vec::new()),
        2 => pieces.truncate(at + 1),
        3 => pieces[at] = vec![rng.u8(..)],
        4 => pieces.insert(at, extra[rng.usize(..extra.len())].clone()),
        5 => pieces.insert(0, GRAMMARS[rng.usize(..3)].into()),
        6 => drop(pieces.splice(
            at..at,
            other[rng.usize(..other.len())..].iter().take(40).cloned(),
        )),
        7 | 8 => {
            let mut lines: Vec<_> = pieces.split_inclusive(|piece| piece == b"\n").collect();
            let (from, to) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            lines[to] = if rng.bool() {
                lines[from]
            } else {
                &pieces[..0]
            };
            *pieces = lines.concat();
            pieces.push(b"\n".into());
        }
        _ => {
            let words: Vec<_> = (0..pieces.len())
                .filter(|&at| pieces[at].len() > 1 && pieces[at][0] != b' ')
                .collect();
            let at = rng.choice(words).unwrap_or(at);
            let pool = [&*pieces, &*pieces, other, &extra][rng.usize(..4)];
            let fitting: Vec<_> = pool
                .iter()
                .filter(|word| alike(word, &pieces[at]))
                .collect();
            if let Some(word) = rng.choice(fitting).cloned() {
                pieces[at] = word;
            }
        }
    }
}

fn survives(text: Vec<u8>) -> bool {
    let attempt = panic::catch_unwind(|| {
        let (sources, errors) = Case {
            file: "mutant.ll".into(),
            line: 1,
            text,
        }
        .run();
        errors
            .iter()
            .all(|error| !error.render(&sources).is_empty())
    });
    attempt.unwrap_or(false)
}

#[test]
fn mutants_neither_panic_nor_hang() {
    let setting = |name| env::var(name).map_or(1, |value| value.parse().expect(name));
    let deadline = Instant::now() + Duration::from_secs(setting("IR_FUZZ_SECONDS"));
    let (seeds, mut rng) = (seeds(), Rng::with_seed(setting("IR_FUZZ_SEED")));
    let ((inputs, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        inbox
            .iter()
            .try_for_each(|text| outbox.send(survives(text)))
    });
    let mut count = 0;
    while count == 0 || Instant::now() < deadline {
        let mut pieces = seeds[rng.usize(..seeds.len())].clone();
        for _ in 0..rng.usize(1..4) {
            mutate(&mut pieces, &seeds, &mut rng);
        }
        inputs.send(pieces.concat()).unwrap();
        let result = results.recv_timeout(PATIENCE);
        if result != Ok(true) {
            let path = format!("{}/mutant.ll", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, pieces.concat()).unwrap();
            panic!(
                "mutant {count} {}; it is in {path}",
                if result.is_ok() { "panicked" } else { "hung" }
            );
        }
        count += 1;
    }
    println!("{count} mutants");
}
