//! Finds the splices, holes and repetitions in a test's text.

use ir_front::source::Opaque;
use ir_model::SpliceId;

/// What the macro would cut out of the text.
pub fn rust_parts(text: &[u8]) -> Vec<(std::ops::Range<usize>, Opaque)> {
    let (mut parts, mut at) = (Vec::new(), 0);
    let (mut splices, mut holes, mut wants_hole) = (0.., 0.., false);
    while at < text.len() {
        let rest = &text[at..];
        let until = |stop: fn(&u8) -> bool| {
            rest[1..]
                .iter()
                .position(stop)
                .map_or(rest.len(), |len| len + 1)
        };
        let (len, part) = match rest {
            [b';', ..] => (until(|&byte| byte == b'\n'), None),
            [b'"', ..] => (until(|&byte| byte == b'"') + 1, None),
            [b'#', b'(', ..] => (2, Some(Opaque::RepeatOpen)),
            [b')', b',', b'*', ..] => (3, Some(Opaque::RepeatClose)),
            [b')', b'*', ..] if parts.iter().any(|(_, part)| *part == Opaque::RepeatOpen) => {
                (2, Some(Opaque::RepeatClose))
            }
            [b'#', b'a'..=b'z', ..] if !rest.starts_with(b"#dbg_") => {
                let len = until(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
                (len, splices.next().map(|id| Opaque::Splice(SpliceId(id))))
            }
            [b'{', b'}', ..] if wants_hole => (2, holes.next().map(Opaque::Hole)),
            _ => (1, None),
        };
        wants_hole =
            rest.starts_with(b"rust ") || (wants_hole && !matches!(part, Some(Opaque::Hole(_))));
        parts.extend(part.map(|part| (at..at + len, part)));
        at += len;
    }
    parts
}
