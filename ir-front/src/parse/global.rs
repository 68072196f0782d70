//! Global variables, aliases and ifuncs.

use ir_model::keyword::Keyword;
use ir_model::opcode::Form;
use ir_model::{Global, GlobalKind, Linkage, Operand, Type, TypeId, Value, Variable};

use super::attribute::AttributePlace;
use super::cursor::spellings;
use super::names::undefined_global;
use super::operand::Allowed;
use super::{Parsed, Parser};
use crate::lex::Kind;

/// These only instruct sanitizers, and the C API cannot set them, so they are dropped.
const SANITIZER_FLAGS: [&str; 4] = [
    "no_sanitize_address",
    "no_sanitize_hwaddress",
    "sanitize_memtag",
    "sanitize_address_dyninit",
];

impl Parser<'_> {
    /// `@name = …`
    pub(super) fn global_definition(&mut self) -> Parsed {
        let (name, span) = self.global_name()?;
        self.expect(Kind::Equals)?;
        let mut global = undefined_global(name, span);
        let has_linkage = self.symbol(&mut global.symbol, false)?;
        let externally_initialized = self.eat_word("externally_initialized");
        global.kind = match self.word {
            "alias" if !externally_initialized => GlobalKind::Alias(self.aliasee(&mut global)?),
            "ifunc" if !externally_initialized => GlobalKind::IFunc(self.aliasee(&mut global)?),
            "global" | "constant" => {
                let constant = self.word == "constant";
                self.bump();
                let initializer = self.initializer(&mut global, has_linkage)?;
                GlobalKind::Variable(Box::new(Variable {
                    constant,
                    externally_initialized,
                    initializer,
                    attributes: Vec::new(),
                }))
            }
            _ => return self.unknown_kind(),
        };
        let properties = self.properties(&mut global);
        global.whole = self.since(span);
        self.define_global(global);
        properties
    }

    fn unknown_kind(&mut self) -> Parsed {
        let words = [
            "global",
            "constant",
            "alias",
            "unnamed_addr",
            "local_unnamed_addr",
            "dso_local",
            "thread_local",
        ];
        let near = match self.word {
            "const" => Some("constant"),
            "extern" => Some("external"),
            "static" => Some("internal"),
            _ => self.nearest(words.into_iter().chain(spellings::<Linkage>())),
        };
        match near {
            Some(near) => self.fail(
                self.token.span,
                format!(
                    "expected `global` or `constant`, found `{}`; did you mean `{near}`?",
                    self.word
                ),
            ),
            None => self.expected("`global` or `constant`"),
        }
    }

    /// Reads a variable's type and, unless it is only declared, its value.
    fn initializer(&mut self, global: &mut Global, has_linkage: bool) -> Parsed<Option<Operand>> {
        let linkage = global.symbol.linkage;
        let is_declared = has_linkage && matches!(linkage, Linkage::External | Linkage::ExternWeak);
        let (ty, span) = if is_declared {
            self.located_type()?
        } else {
            self.operand_type()?
        };
        global.ty = ty;
        if is_declared {
            if matches!(
                self.token.kind,
                Kind::Int | Kind::Float | Kind::OpenSquare | Kind::OpenBrace
            ) || matches!(self.word, "c" | "null" | "zeroinitializer")
            {
                let word = linkage.keyword();
                return self.fail(self.token.span, format!("`{word}` declares a variable that is defined elsewhere; remove `{word}` or this value"));
            }
            return Ok(None);
        }
        if self.at(Kind::Comma) || self.entity_at(0) {
            let message = "expected an initial value after this type, such as `zeroinitializer`; to declare a variable, write `external`";
            return self.fail(span, message);
        }
        self.value_of(ty, span, Allowed::Constants).map(Some)
    }

    /// Reads `alias T, ptr @x`. An expression may stand there without its type.
    fn aliasee(&mut self, global: &mut Global) -> Parsed<Operand> {
        self.bump();
        global.ty = self.ty()?;
        self.comma()?;
        let mut target = match self.word {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => {
                self.implied(TypeId::UNKNOWN, Allowed::Constants)?
            }
            _ => self.constant()?,
        };
        if let (TypeId::UNKNOWN, Value::Expression(expression)) = (target.ty, &target.value) {
            let is_cast = expression.opcode.form() == Form::Cast;
            target.ty = if is_cast {
                expression.ty
            } else {
                expression.operands[0].ty
            };
        }
        if let Type::Pointer(space) = self.module.tables.types[target.ty] {
            global.symbol.address_space = space;
        }
        Ok(target)
    }

    /// Reads what follows the value.
    fn properties(&mut self, global: &mut Global) -> Parsed {
        let is_variable = matches!(global.kind, GlobalKind::Variable(_));
        while self.eat(Kind::Comma) {
            let span = self.token.span;
            if self.at(Kind::MetadataName) && !matches!(global.kind, GlobalKind::Alias(_)) {
                self.attachment(&mut global.symbol.attachments)?;
            } else if !is_variable && self.word != "partition" {
                return self.fail(span, "an alias or an ifunc has no such property");
            } else if self.eat_word("code_model") {
                self.string()?;
                self.refuse(span, "`code_model` on a variable");
            } else if SANITIZER_FLAGS.contains(&self.word) {
                self.bump();
            } else if self.placement(global)?.is_none() {
                return self.expected_one_of("a property", &["align", "section", "comdat"]);
            }
        }
        // LLVM reads `align` with no comma as an attribute that does nothing. We read it as it was meant.
        if is_variable && self.eat_word("align") {
            global.symbol.align = Some(self.alignment()?);
        }
        if matches!(self.word, "section" | "comdat") {
            return self.fail(
                self.token.span,
                format!("expected `,` before `{}`", self.word),
            );
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.attributes = self.attributes(AttributePlace::Function)?;
        }
        Ok(())
    }
}
