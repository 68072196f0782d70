//! Enums whose variants are words of the language.

/// An enum with one spelling for each variant.
pub trait Keyword: Copy + 'static {
    /// Every variant, in the order of declaration.
    const ALL: &'static [Self];

    /// The word, which is empty for a variant that is written by saying nothing.
    fn keyword(self) -> &'static str;

    /// The variant with this spelling.
    fn from_keyword(word: &[u8]) -> Option<Self>;
}

/// Declares [`Keyword`] enums, which a plan stores as one byte.
macro_rules! keywords {
    ($($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $word, " `")] $(#[$inner])* $variant,)*
        }

        impl $crate::keyword::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            // Patterns of bytes become a decision tree, even in a debug build.
            #[allow(non_upper_case_globals)]
            fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $variant: &[u8] = $word.as_bytes();)*
                match word {
                    $($variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl nanoserde::SerBin for $name {
            fn ser_bin(&self, output: &mut Vec<u8>) {
                output.push(*self as u8);
            }
        }

        impl nanoserde::DeBin for $name {
            fn de_bin(offset: &mut usize, bytes: &[u8]) -> Result<Self, nanoserde::DeBinErr> {
                Ok(<Self as $crate::keyword::Keyword>::ALL[usize::from(u8::de_bin(offset, bytes)?)])
            }
        }
    )*};
}
