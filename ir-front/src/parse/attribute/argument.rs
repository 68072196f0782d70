//! The arguments of attributes whose encoding is private to LLVM. Each is checked and spelled out again.

use ir_model::attribute::Syntax;
use ir_model::{Int, Type};

use crate::lex::Kind;
use crate::parse::{Parsed, Parser};

/// What `memory` may allow, in the order of LLVM's bits for reading and writing.
pub(crate) const MEMORY_ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
const LOCATIONS: [&str; 6] = [
    "argmem",
    "inaccessiblemem",
    "errnomem",
    "target_mem",
    "target_mem0",
    "target_mem1",
];
/// The parts of a pointer that `captures` may name, after `none`.
pub(crate) const CAPTURED_PARTS: [&str; 5] = [
    "none",
    "address",
    "address_is_null",
    "provenance",
    "read_provenance",
];
const ALLOC_KINDS: [&str; 6] = [
    "alloc",
    "realloc",
    "free",
    "uninitialized",
    "zeroed",
    "aligned",
];
const DENORMAL_MODES: [&str; 4] = ["ieee", "preservesign", "positivezero", "dynamic"];
const FLOAT_CLASSES: [&str; 16] = [
    "all", "nan", "snan", "qnan", "inf", "ninf", "pinf", "norm", "nnorm", "pnorm", "sub", "nsub",
    "psub", "zero", "nzero", "pzero",
];

impl Parser<'_> {
    /// Reads what stands between an attribute's parentheses.
    pub(super) fn attribute_arguments(&mut self, syntax: Syntax) -> Parsed<String> {
        match syntax {
            Syntax::AllocKind => self.alloc_kind(),
            Syntax::AllocSize | Syntax::VScaleRange => self.one_or_two_numbers(syntax),
            Syntax::Captures => self.captures(),
            Syntax::Denormals => self.denormals(),
            Syntax::OptionalBytes => self.byte_count().map(|bytes| bytes.to_string()),
            Syntax::FloatClasses => self.float_classes(),
            Syntax::Initializes => self.initializes(),
            Syntax::Memory => self.memory_effects(),
            Syntax::Range => self.range(),
            _ => self
                .word_from("a kind of unwind table", &["sync", "async"])
                .map(str::to_owned),
        }
    }

    fn word_from(&mut self, what: &str, words: &[&'static str]) -> Parsed<&'static str> {
        self.one_of(what, words).map(|index| words[index])
    }

    /// Reads at least one item, with commas between them.
    fn joined(&mut self, item: &mut dyn FnMut(&mut Self) -> Parsed<String>) -> Parsed<String> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items.join(", "))
    }

    /// Reads one of `words` and its colon, if one is there.
    pub(in crate::parse) fn key(&mut self, words: &[&'static str]) -> Parsed<Option<&'static str>> {
        let text = self.slice(self.token.span);
        let name = text.strip_suffix(b":").unwrap_or(text).trim_ascii_end();
        let Some(&word) = words.iter().find(|word| word.as_bytes() == name) else {
            return match self.at(Kind::Label) {
                true => self.expected(&format!("`{}:`", words.join(":`, `"))),
                false => Ok(None),
            };
        };
        if self.bump().kind == Kind::Word {
            self.expect(Kind::Colon)?;
        }
        Ok(Some(word))
    }

    fn memory_effects(&mut self) -> Parsed<String> {
        let mut located = false;
        self.joined(&mut |parser| {
            let location = parser.key(&LOCATIONS)?;
            let access = parser.word_from("a kind of access", &MEMORY_ACCESSES)?;
            located |= location.is_some();
            match location {
                // `target_mem` means both target locations. They are spelled out, as LLVM 22 lacks the short
                // form.
                Some("target_mem") => Ok(format!("target_mem0: {access}, target_mem1: {access}")),
                Some(location) => Ok(format!("{location}: {access}")),
                None if located => {
                    parser.fail(parser.previous, "the access with no location comes first")
                }
                None => Ok(access.to_owned()),
            }
        })
    }

    pub(super) fn byte_count(&mut self) -> Parsed<u64> {
        match self.unsigned("a number of bytes", u64::MAX)? {
            0 => self.fail(
                self.previous,
                "this attribute takes at least one byte; remove it",
            ),
            bytes => Ok(bytes),
        }
    }

    /// `preservesign, float: ieee|dynamic`, where either part may be missing.
    fn denormals(&mut self) -> Parsed<String> {
        let mut text = String::new();
        if self.key(&["float"])?.is_none() {
            text = self.denormal_mode()?;
            if !self.eat(Kind::Comma) {
                return Ok(text);
            }
            if self.key(&["float"])?.is_none() {
                return self.expected("`float:`");
            }
            text += ", ";
        }
        Ok(format!("{text}float: {}", self.denormal_mode()?))
    }

    /// The mode of results and that of operands, as `output|input`. One word stands for both.
    fn denormal_mode(&mut self) -> Parsed<String> {
        let output = self.word_from("a mode", &DENORMAL_MODES)?;
        let input = match self.eat(Kind::Bar) {
            true => self.word_from("a mode", &DENORMAL_MODES)?,
            false => output,
        };
        Ok(format!("{output}|{input}"))
    }

    fn captures(&mut self) -> Parsed<String> {
        let (mut returned, mut before) = (false, None);
        self.joined(&mut |parser| {
            let starts = parser.key(&["ret"])?.is_some();
            if starts && returned {
                return parser.fail(parser.previous, "`ret:` is given twice");
            }
            returned |= starts;
            let component = parser.word_from("a part of a pointer", &CAPTURED_PARTS)?;
            match before.replace(component) {
                Some(before) if !starts && (before == "none" || component == "none") => parser
                    .fail(
                        parser.previous,
                        "`none` cannot be combined with another part",
                    ),
                _ => Ok(format!("{}{component}", if starts { "ret: " } else { "" })),
            }
        })
    }

    fn float_classes(&mut self) -> Parsed<String> {
        if self.at(Kind::Int) {
            return match self.unsigned("a mask of classes", 1023)? {
                0 => self.fail(self.previous, "a mask of classes cannot be 0"),
                mask => Ok(mask.to_string()),
            };
        }
        let mut classes = Vec::new();
        while classes.is_empty() || !self.at(Kind::CloseParen) {
            classes.push(self.word_from("a class of floats", &FLOAT_CLASSES)?);
        }
        Ok(classes.join(" "))
    }

    fn alloc_kind(&mut self) -> Parsed<String> {
        let kinds = String::from_utf8_lossy(&self.string()?).into_owned();
        match kinds.split(',').all(|kind| ALLOC_KINDS.contains(&kind)) {
            true => Ok(format!("\"{kinds}\"")),
            false => self.fail(
                self.previous,
                format!(
                    "expected some of `{}`, with commas between them",
                    ALLOC_KINDS.join("`, `")
                ),
            ),
        }
    }

    fn one_or_two_numbers(&mut self, syntax: Syntax) -> Parsed<String> {
        // LLVM keeps the greatest `u32` to mean that `allocsize` has no second number.
        let max = u64::from(u32::MAX) - u64::from(syntax == Syntax::AllocSize);
        let first = self.unsigned("a number", max)?;
        if !self.eat(Kind::Comma) {
            return Ok(first.to_string());
        }
        match self.unsigned("a number", max)? {
            second if second == first && syntax == Syntax::AllocSize => self.fail(
                self.previous,
                "the size and the count of `allocsize` must be different parameters",
            ),
            second => Ok(format!("{first},{second}")),
        }
    }

    fn initializes(&mut self) -> Parsed<String> {
        let mut reached = None;
        self.joined(&mut |parser| {
            let first = parser.token.span;
            let (start, end) = parser.offsets()?;
            if start >= end {
                return parser.fail(
                    parser.since(first),
                    "the end of this range must be greater than its start",
                );
            }
            match reached.replace(end) {
                Some(reached) if start <= reached => parser.fail(
                    parser.since(first),
                    "these ranges must be in order, with gaps between them",
                ),
                _ => Ok(format!("({start}, {end})")),
            }
        })
    }

    fn range(&mut self) -> Parsed<String> {
        let (ty, span) = self.located_type()?;
        let Type::Int(bits) = self.module.tables.types[ty] else {
            return self.fail(
                span,
                "`range` takes an integer type that is written out, such as `i8`",
            );
        };
        let (low, low_text) = self.bound(bits)?;
        self.comma()?;
        let (high, high_text) = self.bound(bits)?;
        // Two's complement is compared at no more than the width that the literals need.
        let width = bits.min(4 * (low_text.len() + high_text.len()) as u32 + 2);
        if low.words(width) == high.words(width) && low != Int::Small(0) {
            return self.fail(
                self.since(span),
                "the bounds of a `range` must differ, unless both are 0 for the empty range",
            );
        }
        Ok(format!("i{bits} {low_text}, {high_text}"))
    }

    fn bound(&mut self, bits: u32) -> Parsed<(Int, String)> {
        let bound = self.int()?;
        match bound.fits(bits) {
            true => Ok((bound, self.slice(self.previous).escape_ascii().to_string())),
            false => self.fail(
                self.previous,
                format!("this bound does not fit in `i{bits}`"),
            ),
        }
    }
}
