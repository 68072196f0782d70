//! Counts lines, words and bytes, with a vector kernel that is compiled while the crate builds.
//!
//! The program needs no LLVM:
//!
//! ```sh
//! cargo run --release --no-default-features --features aot --example wc -- README.md
//! ```

#![forbid(unsafe_code)]

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::process::ExitCode;

use ir_runtime::ir;

ir! {
    #[aot]
    #[checked]
    mod scan {
        /// The newlines and the starts of words in `blocks`, and whether they end in white space.
        /// `after_space` says that of the text before them.
        pub fn count(blocks: &[[u8; 64]], after_space: bool) -> (u64, u64, bool);

        define { i64, i64, i1 } @count(ptr %blocks, i64 %len, i1 %after_space) {
        entry:
            %first_carry = zext i1 %after_space to i64
            br label %loop
        loop:
            %i = phi i64 [0, %entry], [%next, %block]
            %lines = phi i64 [0, %entry], [%more_lines, %block]
            %words = phi i64 [0, %entry], [%more_words, %block]
            %carry = phi i64 [%first_carry, %entry], [%next_carry, %block]
            %has_block = icmp ult i64 %i, %len
            br i1 %has_block, label %block, label %done
        block:
            %at = getelementptr [64 x i8], ptr %blocks, i64 %i
            %bytes = load <64 x i8>, ptr %at, align 1

            // Each test gives one bit for each byte.
            %is_newline = icmp eq <64 x i8> %bytes, splat (i8 10)
            %newlines = bitcast <64 x i1> %is_newline to i64
            %new_lines = call i64 @llvm.ctpop.i64(i64 %newlines)
            %more_lines = add i64 %lines, %new_lines

            // White space is the space, and 9 to 13: tab to carriage return.
            %is_blank = icmp eq <64 x i8> %bytes, splat (i8 32)
            %from_tab = sub <64 x i8> %bytes, splat (i8 9)
            %is_control = icmp ult <64 x i8> %from_tab, splat (i8 5)
            %is_space = or <64 x i1> %is_blank, %is_control
            %spaces = bitcast <64 x i1> %is_space to i64

            // A word starts at a byte that is not white space, after one that is.
            %shifted = shl i64 %spaces, 1
            %follows_space = or i64 %shifted, %carry
            %letters = xor i64 %spaces, -1
            %starts = and i64 %follows_space, %letters
            %new_words = call i64 @llvm.ctpop.i64(i64 %starts)
            %more_words = add i64 %words, %new_words

            %next_carry = lshr i64 %spaces, 63
            %next = add i64 %i, 1
            br label %loop
        done:
            %ends_in_space = icmp ne i64 %carry, 0
            %one = insertvalue { i64, i64, i1 } zeroinitializer, i64 %lines, 0
            %two = insertvalue { i64, i64, i1 } %one, i64 %words, 1
            %all = insertvalue { i64, i64, i1 } %two, i1 %ends_in_space, 2
            ret { i64, i64, i1 } %all
        }
    }
}

/// The lines, words and bytes of the input.
fn count(input: impl Read) -> io::Result<[u64; 3]> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let (mut lines, mut words, mut bytes, mut after_space) = (0, 0, 0, true);
    loop {
        let text = input.fill_buf()?;
        let (len, (blocks, rest)) = (text.len(), text.as_chunks());
        if len == 0 {
            return Ok([lines, words, bytes]);
        }
        let mut add = |blocks: &[[u8; 64]]| {
            let (new_lines, new_words, ends_in_space) = scan::count(blocks, after_space);
            (lines, words, after_space) = (lines + new_lines, words + new_words, ends_in_space);
        };
        add(blocks);
        if let Some(&last) = rest.last() {
            // The padding changes no count, because it is white space only if the last byte is.
            let mut padded = [if last == b'\n' { b' ' } else { last }; 64];
            padded[..rest.len()].copy_from_slice(rest);
            add(&[padded]);
        }
        bytes += len as u64;
        input.consume(len);
    }
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    let mut report = |name: &str, counts: io::Result<[u64; 3]>| match counts {
        Ok([lines, words, bytes]) => println!("{lines} {words} {bytes} {name}"),
        Err(error) => {
            eprintln!("wc: {name}: {error}");
            status = ExitCode::FAILURE;
        }
    };
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    for path in &paths {
        report(&path.to_string_lossy(), File::open(path).and_then(count));
    }
    if paths.is_empty() {
        report("-", count(io::stdin()));
    }
    status
}
