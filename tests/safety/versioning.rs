//! A loop's copy without guards runs only when the guards would pass.

use fastrand::Rng;
use ir_front::safety::Mode;
use ir_runtime::{Format, Opt};

use crate::agreement::{SLICE, run};
use crate::support::jit::jit;
use crate::text;

/// Two nested loops that count how often they meet each element. The inner one goes from `%a` to `%b`.
fn nest(rng: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
    let (ty, to_index) = match pick(&["i8", "i32", "i64"]) {
        "i64" => ("i64", "bitcast"),
        ty => (ty, pick(&["zext", "sext"])),
    };
    let narrow = if ty == "i64" { "bitcast" } else { "trunc" };
    let step = pick(&["1", "1", "2", "3", "-1", "-2"]);
    let repeats = match step.starts_with('-') {
        true => pick(&["ne", "ugt", "sgt", "uge", "sge"]),
        false => pick(&["ne", "ult", "slt", "ule", "sle"]),
    };
    let tested = pick(&["%next", "%i"]);
    let [flag, other_flag] = [(); 2].map(|()| pick(&["", "", "nsw", "nuw"]));
    let scaled = pick(&["%i, 1", "%i, 1", "%i, 2", "%i, -1", "%i, %rows"]);
    let row = pick(&["%k, 0", "%k, 5", "%k, -3", "%k, %rows"]);
    let combine = pick(&["add", "add", "sub"]);
    let (element, rest) = (
        pick(&["i32", "i32", "[2 x i32]"]),
        pick(&["0", "0", "1", "-1"]),
    );
    format!(
        "define i64 @main(i64 %a, i64 %b, ptr %slice, i64 %len) {{
        entry:
          %start = {narrow} i64 %a to {ty}
          %limit = {narrow} i64 %b to {ty}
          %short = {narrow} i64 %len to {ty}
          %few = urem {ty} %short, 3
          %rows = add {ty} %few, 1
          br label %outer
        outer:
          %k = phi {ty} [0, %entry], [%k.next, %latch]
          %row = mul {ty} {row}
          br label %inner
        inner:
          %i = phi {ty} [%start, %outer], [%next, %inner]
          %scaled = mul {ty} {scaled}
          %sum = {combine} {other_flag} {ty} %scaled, %row
          %index = {to_index} {ty} %sum to i64
          %p = getelementptr {element}, ptr %slice, i64 %index
          %q = getelementptr i32, ptr %p, i64 {rest}
          %old = load i32, ptr %q
          %new = add i32 %old, 1000
          store i32 %new, ptr %q
          %next = add {flag} {ty} %i, {step}
          %again = icmp {repeats} {ty} {tested}, %limit
          br i1 %again, label %inner, label %latch
        latch:
          %k.next = add {ty} %k, 1
          %more = icmp ult {ty} %k.next, %rows
          br i1 %more, label %outer, label %done
        done:
          ret i64 %index
        }}"
    )
}

#[test]
fn an_index_from_a_long_chain_needs_little_of_the_callers_stack() {
    let link = |n: u32| {
        let next = n + 1;
        format!("%w{n} = mul i64 %v{n}, %a  %v{next} = add i64 %w{n}, %b\n")
    };
    let chain: String = (0..400).map(link).collect();
    let text = format!(
        "define i64 @main(i64 %a, i64 %b, ptr %slice, i64 %len) {{
        entry:
          br label %loop
        loop:
          %v0 = phi i64 [0, %entry], [%next, %loop]
          {chain}
          %p = getelementptr i32, ptr %slice, i64 %v400
          store i32 0, ptr %p
          %next = add i64 %v0, 1
          %again = icmp ult i64 %next, %len
          br i1 %again, label %loop, label %done
        done:
          ret i64 %next
        }}"
    );
    let (module, is_safe) = text::blueprint(text.as_bytes(), &SLICE, Mode::Checked).unwrap();
    assert!(is_safe);
    let compile = move || {
        let code = module.compile(&jit(Opt::Default)).unwrap();
        // SAFETY: the function is proved safe.
        unsafe { run(&code, 1, 0, 3) }
    };
    // The passes of the Rust toolchain's LLVM take two thirds of this. An unbounded search takes over 1.5 MiB.
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    let outcome = thread.spawn(compile).unwrap().join().unwrap();
    assert_eq!(outcome, (Ok(3), vec![0; 3]));
}

/// `IR_SEEDS` asks for more loops.
#[test]
fn versioned_loops_write_and_panic_as_unoptimised_ones_do() {
    let seeds = std::env::var("IR_SEEDS").map_or(30, |count| count.parse().unwrap());
    let (mut versioned, mut results, mut panics) = (0, 0, 0);
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let text = nest(&mut rng);
        let (module, is_safe) = text::blueprint(text.as_bytes(), &SLICE, Mode::Checked).unwrap();
        assert!(is_safe, "{text}");
        let optimised = module.opt(Opt::Default).text(Format::Ir).unwrap();
        versioned += u64::from(optimised.contains("llvm.loop.disable_nonforced"));
        let [plain, fast] = [Opt::None, Opt::Default].map(|opt| module.compile(&jit(opt)).unwrap());
        for _ in 0..150 {
            let len = rng.choice([0, 1, 9, 20, 40, 41]).unwrap();
            let [a, b] = [(); 2].map(|()| {
                let near = [
                    0,
                    0,
                    0,
                    len / 2,
                    len,
                    len,
                    -len,
                    127,
                    i32::MAX.into(),
                    i64::MAX,
                ];
                rng.choice(near).unwrap().wrapping_add(rng.i64(-3..4))
            });
            // SAFETY: the function is proved safe.
            let [expected, found] =
                [&plain, &fast].map(|code| unsafe { run(code, a, b, len as usize) });
            assert_eq!(
                found, expected,
                "seed {seed}, main({a}, {b}, {len} elements):\n{text}"
            );
            *(if expected.0.is_ok() {
                &mut results
            } else {
                &mut panics
            }) += 1;
        }
    }
    assert!(
        versioned * 2 > seeds && results > 5 * seeds && panics > 5 * seeds,
        "{versioned} versioned, {results} results, {panics} panics"
    );
}
