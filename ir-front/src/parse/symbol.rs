//! What all kinds of global may state: linkage, visibility, sections and the like.

use ir_model::{Global, Linkage, Name, Role, Symbol, ThreadLocal, UnnamedAddress};

use super::{Parsed, Parser};
use crate::lex::{Kind, Token};

/// Checks that optional words come in the order that LLVM requires.
#[derive(Default)]
pub(super) struct Order<'a> {
    last: Option<(usize, &'a str)>,
}

impl<'a> Parser<'a> {
    /// Reports the word at `first` unless its rank is above that of the word before.
    pub(super) fn in_order(&mut self, order: &mut Order<'a>, rank: usize, first: Token) {
        let word = self.word_of(first);
        let message = match order.last {
            Some((last, before)) if last == rank => {
                format!("`{word}` cannot follow `{before}`; keep one of them")
            }
            Some((last, before)) if last > rank => format!("`{word}` must come before `{before}`"),
            _ => return order.last = Some((rank, word)),
        };
        self.error(first.span, message);
    }

    /// Reads the words that open a global's definition, and says whether a linkage is among them.
    /// A function has its `unnamed_addr` and address space later.
    pub(super) fn symbol(&mut self, symbol: &mut Symbol, is_function: bool) -> Parsed<bool> {
        let (mut order, mut has_linkage) = (Order::default(), false);
        while !self.at_type_word() {
            let first = self.token;
            let rank = if let Some(linkage) = self.eat_keyword::<Linkage>() {
                (symbol.linkage, has_linkage) = (linkage, true);
                0
            } else if self.at_spliced_linkage(is_function) {
                symbol.spliced_linkage = Some(self.splice(Role::Linkage));
                0
            } else if self.eat_word("dso_local") || self.eat_word("dso_preemptable") {
                symbol.dso_local = self.word_of(first) == "dso_local";
                1
            } else if let Some(visibility) = self.eat_keyword() {
                symbol.visibility = visibility;
                2
            } else if let Some(storage) = self.eat_keyword() {
                symbol.dll_storage = storage;
                3
            } else if is_function {
                break;
            } else if self.eat_word("thread_local") {
                symbol.thread_local = Some(self.thread_local_model()?);
                4
            } else if let Some(unnamed) = self.unnamed_address() {
                symbol.unnamed_address = Some(unnamed);
                5
            } else if let Some(space) = self.address_space()? {
                symbol.address_space = space;
                6
            } else {
                break;
            };
            self.in_order(&mut order, rank, first);
        }
        Ok(has_linkage)
    }

    /// A splice just before a function's name is its result type, and an earlier one its linkage.
    fn at_spliced_linkage(&self, is_function: bool) -> bool {
        use Kind::{At, Global, OpenParen, Star};
        self.at(Kind::Splice)
            && !(is_function && matches!(self.peek(1).kind, Global | At | OpenParen | Star))
    }

    fn thread_local_model(&mut self) -> Parsed<ThreadLocal> {
        match self.at(Kind::OpenParen) {
            true => self.parenthesised(|parser| parser.keyword("a model")),
            false => Ok(ThreadLocal::GeneralDynamic),
        }
    }

    pub(super) fn unnamed_address(&mut self) -> Option<UnnamedAddress> {
        self.eat_keyword()
    }

    /// Reads `section`, `partition`, `comdat` or `align`, and gives its rank among those.
    pub(super) fn placement(&mut self, global: &mut Global) -> Parsed<Option<usize>> {
        let span = self.token.span;
        let Some(rank) = ["section", "partition", "comdat", "align"]
            .iter()
            .position(|word| self.eat_word(word))
        else {
            return Ok(None);
        };
        match (rank, &global.name) {
            (0, _) => global.symbol.section = Some(self.string()?),
            (1, _) => {
                self.string()?;
                self.refuse(span, "`partition` on a global");
            }
            (2, _) if self.at(Kind::OpenParen) => {
                global.symbol.comdat = Some(self.parenthesised(Self::comdat)?)
            }
            (2, Name::Text(name)) if !name.is_empty() => {
                global.symbol.comdat = Some(self.mention_comdat(name.clone(), span))
            }
            (2, _) => {
                return self.fail(
                    span,
                    "a global with no name must name its comdat, as in `comdat($name)`",
                );
            }
            _ => global.symbol.align = Some(self.alignment()?),
        }
        Ok(Some(rank))
    }
}
