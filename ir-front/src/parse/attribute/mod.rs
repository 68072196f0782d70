//! Attributes and their groups.

mod argument;

pub(crate) use argument::{CAPTURED_PARTS, MEMORY_ACCESSES};
use ir_model::attribute::{self, Syntax};
use ir_model::{Attribute, AttributeKind, Linkage, Role, convention};

use super::constant::starts_constant;
use super::cursor::spellings;
use super::{Parsed, Parser, advice};
use crate::lex::Kind;

/// Where a list of attributes stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AttributePlace {
    /// Before the result type.
    Result,
    /// After the type of a parameter or an argument.
    Parameter,
    /// After the parameters or arguments, or after a variable.
    Function,
    /// In `attributes #0 = { … }`.
    Group,
}

/// The words that follow a function's attributes.
const AFTER_ATTRIBUTES: [&str; 8] = [
    "section",
    "partition",
    "comdat",
    "prefalign",
    "gc",
    "prefix",
    "prologue",
    "personality",
];

impl Parser<'_> {
    /// Reads as many attributes as there are.
    pub(super) fn attributes(&mut self, place: AttributePlace) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        loop {
            let first = self.token.span;
            let kind = match self.token.kind {
                Kind::Group if place == AttributePlace::Function => {
                    AttributeKind::Group(self.group()?)
                }
                Kind::String if self.at_string_attribute(place) => self.string_attribute()?,
                Kind::Word if self.at_type_word() => break,
                Kind::Word => match attribute::find(self.word) {
                    Some(row) => self.named_attribute(row.syntax, place)?,
                    None if self.at_unknown_attribute(place) => {
                        self.unknown_attribute(place)?;
                        continue;
                    }
                    None => break,
                },
                _ => break,
            };
            attributes.push(Attribute {
                kind,
                span: self.since(first),
            });
        }
        Ok(attributes)
    }

    /// In `ptr "text")`, the string was meant for the value.
    fn at_string_attribute(&self, place: AttributePlace) -> bool {
        let ends = matches!(self.peek(1).kind, Kind::Comma | Kind::CloseParen);
        !(ends && place == AttributePlace::Parameter && !self.scope.body.blocks.is_empty())
    }

    fn string_attribute(&mut self) -> Parsed<AttributeKind> {
        let key = self.string()?;
        let value = if self.eat(Kind::Equals) {
            self.string()?
        } else {
            Vec::new()
        };
        Ok(AttributeKind::String(key, value))
    }

    fn named_attribute(&mut self, syntax: Syntax, place: AttributePlace) -> Parsed<AttributeKind> {
        let name = self.word.to_owned();
        let span = self.bump().span;
        Ok(match syntax {
            Syntax::Flag => AttributeKind::Flag(name),
            Syntax::Alignment if place == AttributePlace::Group => {
                self.expect(Kind::Equals)?;
                AttributeKind::Int(name, self.alignment()?)
            }
            Syntax::Alignment if name == "align" && !self.at(Kind::OpenParen) => {
                AttributeKind::Int(name, self.alignment()?)
            }
            Syntax::Alignment => AttributeKind::Int(name, self.parenthesised(Self::alignment)?),
            Syntax::Bytes if self.peek(1).kind == Kind::Splice => AttributeKind::Spliced(
                name,
                self.parenthesised(|parser| Ok(parser.splice(Role::Count)))?,
            ),
            Syntax::Bytes => AttributeKind::Int(name, self.parenthesised(Self::byte_count)?),
            Syntax::Type if !self.at(Kind::OpenParen) => {
                return self.fail(
                    span,
                    format!("`{name}` needs the type that is pointed to, as in `{name}(%T)`"),
                );
            }
            Syntax::Type => AttributeKind::Type(name, self.parenthesised(Self::ty)?),
            Syntax::UnwindTable | Syntax::OptionalBytes if !self.at(Kind::OpenParen) => {
                AttributeKind::Spelled(name)
            }
            _ => {
                let arguments = self.parenthesised(|parser| parser.attribute_arguments(syntax))?;
                AttributeKind::Spelled(format!("{name}({arguments})"))
            }
        })
    }

    /// Reports and skips the current word, which was meant for an attribute.
    fn unknown_attribute(&mut self, place: AttributePlace) -> Parsed {
        let (word, near) = (self.word, self.nearest_attribute(place));
        let span = self.bump().span;
        let message = match near {
            Some(near) if near == word => format!("`{word}` comes earlier, before the attributes"),
            Some(near) => format!("unknown attribute `{word}`; did you mean `{near}`?"),
            None => format!("unknown attribute `{word}`"),
        };
        self.error(span, message);
        if self.at(Kind::OpenParen) {
            return self.skip_parentheses();
        }
        if self.eat(Kind::Equals) || near == Some("align") {
            self.eat(Kind::Int);
        }
        Ok(())
    }

    /// Whether the current word, which is no attribute, can only have been meant for one.
    fn at_unknown_attribute(&mut self, place: AttributePlace) -> bool {
        let (word, next) = (self.word, self.peek(1).kind);
        match place {
            _ if self.opcode_at(0) || self.entity_at(0) || self.at_structured() => false,
            AttributePlace::Group => true,
            _ if self.at_assignment() => false,
            AttributePlace::Function => {
                !self.token.starts_line && word != "to" && !AFTER_ATTRIBUTES.contains(&word)
            }
            AttributePlace::Result => match next {
                _ if word == "addrspace" || advice::foreign_type(word).is_some() => false,
                Kind::Global | Kind::At | Kind::Star => false,
                Kind::Word => true,
                _ => self.nearest_attribute(place).is_some(),
            },
            AttributePlace::Parameter => match next {
                _ if starts_constant(word) => false,
                Kind::Word | Kind::Local | Kind::Global if !self.peek(1).starts_line => true,
                // A short word at the end is more likely a name without its `%`.
                Kind::Comma | Kind::CloseParen if word.len() <= 5 => false,
                _ => self.nearest_attribute(place).is_some(),
            },
        }
    }

    fn nearest_attribute(&mut self, place: AttributePlace) -> Option<&'static str> {
        let mut words: Vec<_> = attribute::names().collect();
        match place {
            AttributePlace::Result => {
                words.extend(spellings::<Linkage>().chain(["dso_local", "hidden", "protected"]));
                words.extend(convention::all().map(|(name, _)| name));
            }
            AttributePlace::Function => words.extend(
                AFTER_ATTRIBUTES
                    .into_iter()
                    .chain(["unnamed_addr", "local_unnamed_addr"]),
            ),
            AttributePlace::Parameter | AttributePlace::Group => {}
        }
        self.nearest(words)
    }

    /// `attributes #0 = { … }`. As in LLVM, a second definition adds to the first.
    pub(super) fn attribute_group(&mut self) -> Parsed {
        self.bump();
        let id = self.group()?;
        let span = self.previous;
        self.expect(Kind::Equals)?;
        self.expect(Kind::OpenBrace)?;
        if self.at(Kind::CloseBrace) && self.module.tables.groups[id].attributes.is_none() {
            return self.fail(span, "an attribute group cannot be empty; remove it");
        }
        let attributes = self.attributes(AttributePlace::Group)?;
        if !self.eat(Kind::CloseBrace) {
            return self.expected("an attribute or `}`");
        }
        let group = &mut self.module.tables.groups[id];
        group.span = span;
        group.attributes.get_or_insert_default().extend(attributes);
        Ok(())
    }
}
