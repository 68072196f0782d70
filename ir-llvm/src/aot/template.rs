//! Turns LLVM's assembly into the template of a naked function.
//!
//! rustc assembles it together with other modules, and under LTO with other crates. So every symbol that it
//! defines becomes local, and takes the function's own symbol, `{0}`, as a prefix: rustc keeps that unique.
//! LLVM has already parsed and reprinted any inline assembly, so all of the text is in LLVM's own style.

use std::iter;

use ir_model::feature::Feature;
use ir_model::hash::Map;

use super::cpu::Target;
use crate::output::without_prefalign;

/// The function that the template jumps to.
pub(super) const ENTRY: &str = "ir.aot.entry";

/// Goes before the names of definitions, so that none is spelled like a register or a keyword of assembly.
pub(super) const OWN_PREFIX: &str = "ir.defined.";

/// Directives that describe the whole object file, which is rustc's.
#[rustfmt::skip]
const FILE_DIRECTIVES: &[&str] = &[
    ".addrsig", ".att_syntax", ".build_version", ".ident", ".macosx_version_min", ".subsections_via_symbols",
];

/// Directives that show a symbol to the linker.
#[rustfmt::skip]
const EXPORT_DIRECTIVES: &[&str] = &[
    ".globl", ".hidden", ".private_extern", ".protected", ".weak", ".weak_def_can_be_hidden", ".weak_definition",
];

/// A name with `_` for each character that assembly would have to quote.
pub(super) fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_")
}

/// `features` are all that the code may use, and `operands` the symbols that become `{1}` and up.
pub(super) fn from_assembly<'a>(
    assembly: &str,
    target: &Target,
    features: impl Iterator<Item = &'a Feature>,
    operands: &[String],
) -> String {
    let assembly = without_prefalign(assembly.into());
    let assembly = String::from_utf8_lossy(&assembly);
    let temporary = if target.is_apple() { "L" } else { ".L" };
    let mut defined: Map<&str, String> = Map::default();
    for name in assembly.lines().filter_map(definition) {
        // The number keeps names apart that differ only in what `plain` replaces.
        let suffix = match name.strip_prefix(temporary) {
            Some(_) => format!("{temporary}{{0}}.{}", defined.len()),
            None => format!(
                "{{0}}.{}.{}",
                plain(&name.replace(OWN_PREFIX, "")),
                defined.len()
            ),
        };
        defined.entry(name).or_insert(suffix);
    }
    let placeholders: Vec<_> = (1..=operands.len()).map(|it| format!("{{{it}}}")).collect();
    let imported: Map<_, _> =
        iter::zip(operands.iter().map(String::as_str), &placeholders).collect();

    let mut template = format!("{} {}\n", target.architecture.jump, defined[ENTRY]);
    template += match target.is_apple() {
        true => ".pushsection __TEXT,__text,regular,pure_instructions\n",
        false => ".pushsection .text\n",
    };
    // Unlike x86's assembler, AArch64's refuses the instructions of a feature that is off.
    for feature in features.filter(|_| target.architecture.name == "aarch64") {
        template += &format!(
            ".arch_extension {}\n",
            feature.name.replace("fullfp16", "fp16")
        );
    }
    for line in assembly.lines() {
        let mut words = tokens(line).filter(|token| !token.trim().is_empty());
        let (first, second) = (words.next().unwrap_or_default(), words.next());
        let is_export = EXPORT_DIRECTIVES.contains(&first)
            && second.is_some_and(|name| defined.contains_key(name));
        let is_file_name = first == ".file" && second.is_some_and(|it| it.starts_with('"'));
        if is_export || is_file_name || FILE_DIRECTIVES.contains(&first) {
            continue;
        }
        // A mnemonic keeps its meaning, even if a symbol has its name.
        let mut is_mnemonic = line.starts_with('\t');
        for token in tokens(line) {
            match defined.get(token).or_else(|| imported.get(token).copied()) {
                Some(symbol) if !is_mnemonic => template += symbol,
                _ if token.contains(['{', '}']) => {
                    template += &token.replace('{', "{{").replace('}', "}}");
                }
                _ => template += token,
            }
            is_mnemonic &= token == "\t";
        }
        template.push('\n');
    }
    // rustc refuses an operand that the template does not use.
    template
        + &format!(
            ".popsection\n.if 0\n.long {}\n.endif\n",
            placeholders.join(", ")
        )
}

/// The symbol that a line defines.
fn definition(line: &str) -> Option<&str> {
    let mut words = tokens(line).filter(|token| !matches!(token.trim(), "" | ","));
    match words.next()? {
        ".comm" | ".lcomm" | ".set" | ".tbss" => words.next(),
        // The segment and the section come first.
        ".zerofill" => words.nth(2),
        // COFF has labels such as `__real@3f800000`, of which the first part is enough to rename.
        name if !line.starts_with('\t') => {
            let next = words.find(|word| !word.starts_with('@'))?;
            matches!(next, ":" | "=").then_some(name)
        }
        _ => None,
    }
}

/// Cuts a line into strings, words and single characters. A register such as `%rax` and a modifier such as
/// `@PLT` are words, so they never match a symbol.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
    iter::from_fn(move || {
        let first = line.chars().next()?;
        let rest = &line[first.len_utf8()..];
        let more = match first {
            '"' => {
                let mut is_escaped = false;
                let end = rest.find(|c| {
                    let ends = c == '"' && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    ends
                });
                end.map(|end| end + 1)
            }
            // `$` starts an immediate on x86.
            _ if first != '$' && (is_word(first) || matches!(first, '%' | '@')) => {
                rest.find(|c| !is_word(c))
            }
            _ => Some(0),
        };
        let token;
        (token, line) = line.split_at(first.len_utf8() + more.unwrap_or(rest.len()));
        Some(token)
    })
}
