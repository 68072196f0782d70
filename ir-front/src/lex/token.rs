//! What the lexer makes.

use crate::source::Span;

/// One token. Its text is its span of [`Tokens::text`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// Whether it is the first on its line. That guides recovery, and never changes a valid parse.
    pub starts_line: bool,
    /// The number of a splice or a hole.
    pub index: u32,
    pub span: Span,
}

/// The tokens of all sources.
pub(crate) struct Tokens {
    /// The sources laid end to end, so that a span indexes them.
    pub text: Vec<u8>,
    /// The last is [`Kind::End`].
    pub list: Vec<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword, a type or a stray name.
    Word,
    /// `name:`, `"name":` or `0:`
    Label,
    /// `%x`
    Local,
    /// `@x`
    Global,
    /// `$x`
    Comdat,
    /// `!name`
    MetadataName,
    /// `!0`
    Node,
    /// `#0`
    Group,
    /// `#dbg_value`
    Record,
    /// `^0`
    Summary,
    String,
    Int,
    Float,
    Comma,
    Equals,
    Star,
    Colon,
    Bang,
    Question,
    /// `|`
    Bar,
    /// The `@` of `@#name`.
    At,
    /// `...`
    Dots,
    OpenParen,
    CloseParen,
    OpenSquare,
    CloseSquare,
    OpenBrace,
    CloseBrace,
    OpenAngle,
    CloseAngle,
    Splice,
    Hole,
    RepeatOpen,
    RepeatClose,
    /// Text that is no token. The parser reports it, as it knows what should stand there.
    Stray,
    /// A mistake that the lexer has reported.
    Broken,
    End,
}

impl Kind {
    /// How a message asks for a token of this kind.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Local => "a name that starts with `%`",
            Self::Global => "a name that starts with `@`",
            Self::Comdat => "a name that starts with `$`",
            Self::Group => "a group such as `#0`",
            Self::String => "a string",
            Self::Int => "an integer",
            Self::Comma => "`,`",
            Self::Equals => "`=`",
            Self::Colon => "`:`",
            Self::Bang => "`!`",
            Self::OpenParen => "`(`",
            Self::CloseParen => "`)`",
            Self::OpenSquare => "`[`",
            Self::CloseSquare => "`]`",
            Self::OpenBrace => "`{`",
            Self::CloseBrace => "`}`",
            Self::OpenAngle => "`<`",
            Self::CloseAngle => "`>`",
            Self::Hole => "a block of Rust, `{ … }`",
            Self::RepeatClose => "the end of the repetition",
            _ => "something else",
        }
    }
}
