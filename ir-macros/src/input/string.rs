//! Rust's string literals, respelled as LLVM's.

use std::fmt::Write;
use std::str::Chars;

/// Whether a literal is `r"…"` or `r#"…"#`.
pub fn is_raw_string(literal: &str) -> bool {
    literal.starts_with('r')
}

/// The IR string for a string literal of any kind; none for other literals.
pub fn respell(literal: &str) -> Option<String> {
    let (prefix, rest) = literal.split_once('"')?;
    let (contents, suffix) = rest.rsplit_once('"')?;
    if prefix.contains('\'') {
        return None;
    }
    let mut text = String::with_capacity(literal.len());
    // `b"…"` keeps its prefix, for the lexer to refuse.
    text.push_str(prefix.trim_end_matches(['r', '#']));
    text.push('"');
    let raw = prefix.contains('r');
    let mut chars = contents.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' if !raw && !starts_with_hex_pair(chars.as_str()) => escape(&mut chars, &mut text),
            '"' => push_byte(b'"', &mut text),
            '\n' => push_byte(b'\n', &mut text),
            c => text.push(c),
        }
    }
    text.push('"');
    text.push_str(suffix.trim_start_matches('#'));
    Some(text)
}

fn starts_with_hex_pair(text: &str) -> bool {
    matches!(text.as_bytes(), [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}

/// Translates the Rust escape whose backslash has just been read. rustc has checked its form.
fn escape(chars: &mut Chars, text: &mut String) {
    match chars.next() {
        Some('n') => push_byte(b'\n', text),
        Some('r') => push_byte(b'\r', text),
        Some('t') => push_byte(b'\t', text),
        Some('0') => push_byte(0, text),
        Some('x') => text.push('\\'),
        Some('u') => {
            let digits = chars.by_ref().take_while(|&c| c != '}');
            let code = digits
                .filter_map(|c| c.to_digit(16))
                .fold(0_u32, |code, digit| code << 4 | digit);
            let c = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                push_byte(byte, text);
            }
        }
        Some('\n') => *chars = chars.as_str().trim_ascii_start().chars(),
        Some(c) => push_byte(c as u8, text),
        None => {}
    }
}

fn push_byte(byte: u8, text: &mut String) {
    let _ = write!(text, "\\{byte:02X}");
}

#[cfg(test)]
mod tests {
    use super::respell;

    #[test]
    fn escapes_mean_what_their_language_says() {
        for (rust, llvm) in [
            (r#""\01x""#, r#""\01x""#),
            (r#"c"hi\n""#, r#"c"hi\0A""#),
            (r#"cr"hi\0A\00""#, r#"c"hi\0A\00""#),
            (r##"cr#"say "\n""#"##, r#"c"say \22\n\22""#),
            (
                r#""\0 \\00 \" \x41 \u{e9}""#,
                r#""\00 \5C00 \22 \41 \C3\A9""#,
            ),
            ("\"a\\\n   b\nc\"", r#""ab\0Ac""#),
        ] {
            assert_eq!(respell(rust).as_deref(), Some(llvm));
        }
        assert_eq!(respell("'\"'"), None);
    }
}
