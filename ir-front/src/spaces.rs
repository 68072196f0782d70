//! The spaces and invisible characters that text picks up from an editor or a web page.

/// Turns each Unicode space into an ASCII one and removes invisible characters, a byte order mark
/// included. Strings and comments stay as they are, in whatever encoding.
pub(crate) fn normalise(text: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let (length, replacement): (usize, Option<&[u8]>) = match rest {
            [b'"', tail @ ..] => (2 + tail.iter().take_while(|&&b| b != b'"').count(), None),
            [b';', tail @ ..] => (
                1 + tail.iter().take_while(|b| !b"\r\n".contains(b)).count(),
                None,
            ),
            [b'/', b'*', tail @ ..] => (
                4 + tail.windows(2).take_while(|end| end != b"*/").count(),
                None,
            ),
            [..0x80, ..] => (1, None),
            _ => match first_char(rest) {
                Some(c) if c.is_whitespace() => (c.len_utf8(), Some(b" ")),
                Some(c) if is_invisible(c) => (c.len_utf8(), Some(b"")),
                _ => (1, None),
            },
        };
        let piece;
        (piece, rest) = rest.split_at(length.min(rest.len()));
        plain.extend_from_slice(replacement.unwrap_or(piece));
    }
    plain
}

fn first_char(text: &[u8]) -> Option<char> {
    let longest = &text[..text.len().min(4)];
    longest.utf8_chunks().next()?.valid().chars().next()
}

/// The soft hyphen, zero-width spaces and joiners, marks of direction, and the byte order mark.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}'
    )
}
