//! Makes LLVM's assembly acceptable to the system's assembler.

/// LLVM 23 aligns functions with `.prefalign N, end, fill`, which GNU as lacks. That gives at most the
/// alignment of `.p2align N`, which earlier versions wrote.
pub(crate) fn without_prefalign(assembly: Vec<u8>) -> Vec<u8> {
    let mut portable = Vec::with_capacity(assembly.len());
    for line in assembly.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_prefix(b"\t.prefalign\t") {
            Some(operands) => {
                portable.extend(b"\t.p2align\t");
                portable.extend(operands.iter().take_while(|byte| byte.is_ascii_digit()));
                portable.push(b'\n');
            }
            None => portable.extend(line),
        }
    }
    portable
}
