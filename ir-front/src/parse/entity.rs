//! The top level.

use ir_model::{Name, NamedStruct, Selection, StructBody, Type, TypeId};

use super::names::TypeName;
use super::{Grammar, Parsed, Parser, Reported};
use crate::layout::Layout;
use crate::lex::{Kind, Token};
use crate::source::Span;

const EXPECTED: &str = "`define`, `declare` or a definition such as `@name = …`";

impl Parser<'_> {
    /// Reads everything.
    pub(super) fn input(&mut self) {
        let is_global = matches!(self.word, "define" | "declare") || self.at_global();
        match self.grammar {
            Grammar::Module => {}
            Grammar::Instruction | Grammar::Blocks => self.fragment_body(),
            Grammar::Function if is_global => self.recovering(Self::entity),
            Grammar::Function => self.recovering(|parser| parser.expected("`define` or `declare`")),
        }
        while !self.at(Kind::End) {
            self.recovering(if self.grammar == Grammar::Module {
                Self::entity
            } else {
                Self::fragment_entity
            });
        }
    }

    /// Reads an entity, or skips it after a mistake.
    fn recovering(&mut self, entity: fn(&mut Self) -> Parsed) {
        let first = self.at;
        if entity(self).is_err() {
            self.skip_entity(first);
            let skipped = &self.tokens[first..self.at];
            let mut header = skipped
                .iter()
                .take_while(|token| !matches!(token.kind, Kind::Equals | Kind::Label));
            if let Some(&name) = header.find(|token| token.kind == Kind::Global) {
                self.mark_global_unparsed(name);
            }
        }
        self.leave_scope();
    }

    /// What may follow the code of a fragment.
    fn fragment_entity(&mut self) -> Parsed {
        if self.word == "attributes" || self.at(Kind::Node) {
            return self.entity();
        }
        let message = format!(
            "expected the end of the fragment, found `{}`; only `attributes #0 = …` and `!0 = …` may follow its code",
            self.quote(self.token.span)
        );
        self.fail(self.token.span, message)
    }

    fn entity(&mut self) -> Parsed {
        let span = self.token.span;
        match self.token.kind {
            Kind::Word => self.word_entity(),
            Kind::Global | Kind::At => self.global_definition(),
            Kind::Local if self.at_assignment() && self.opcode_at(2) => self.stray_instruction(),
            Kind::Local => self.type_definition(),
            Kind::Label => self.stray_instruction(),
            Kind::Comdat => self.comdat_definition(),
            Kind::Node => self.node_definition(),
            Kind::MetadataName if self.at_assignment() => self.named_metadata(),
            Kind::Summary => {
                self.refuse(span, "summary entries, `^0 = …`");
                Err(Reported)
            }
            _ => self.no_entity(),
        }
    }

    fn word_entity(&mut self) -> Parsed {
        let (word, span) = (self.word, self.token.span);
        match word {
            "define" | "declare" => return self.function(word == "define"),
            "attributes" => return self.attribute_group(),
            "target" => return self.target(),
            "source_filename" => {
                self.bump();
                self.expect(Kind::Equals)?;
                self.module.tables.source_filename = Some(self.located_string()?);
            }
            "module" => return self.module_assembly(),
            "uselistorder" | "uselistorder_bb" => {
                self.refuse(span, "`uselistorder` directives");
                return Err(Reported);
            }
            _ if self.opcode_at(0) => return self.stray_instruction(),
            _ if self.at_assignment() => {
                self.mark_global_unparsed(self.token);
                return self.fail(span, format!("a global's name starts with `@`, and a type's with `%`; write `@{word}` or `%{word}`"));
            }
            _ => return self.misspelt_entity(),
        }
        Ok(())
    }

    /// `module asm(target_cpu: "…") "line" "line"`. The C API cannot set the properties, so they are
    /// dropped, and the lines are assembled for the same CPU as the rest of the module.
    fn module_assembly(&mut self) -> Parsed {
        self.bump();
        self.expect_word("asm")?;
        if self.eat(Kind::OpenParen) {
            self.list(Kind::CloseParen, &mut |parser| match parser
                .key(&["target_features", "target_cpu"])?
            {
                Some(_) => parser.string().map(drop),
                None => parser.expected("`target_features:` or `target_cpu:`"),
            })?;
        }
        loop {
            let line = self.located_string()?;
            self.module.tables.assembly.push(line);
            if !self.at(Kind::String) {
                return Ok(());
            }
        }
    }

    fn misspelt_entity(&mut self) -> Parsed {
        let near = match self.word {
            "def" | "fn" | "func" | "function" => Some("define"),
            "extern" => Some("declare"),
            _ => self.nearest([
                "define",
                "declare",
                "attributes",
                "target",
                "source_filename",
            ]),
        };
        let Some(near) = near else {
            return self.no_entity();
        };
        self.error(
            self.token.span,
            format!("unknown word `{}`; did you mean `{near}`?", self.word),
        );
        match near {
            "define" | "declare" => self.function(near == "define"),
            _ => Err(Reported),
        }
    }

    fn no_entity(&mut self) -> Parsed {
        self.report_found(EXPECTED);
        Err(Reported)
    }

    fn stray_instruction(&mut self) -> Parsed {
        self.fail(
            self.token.span,
            "code belongs inside a function, `define … { … }`; is there a `}` too many above it?",
        )
    }

    fn target(&mut self) -> Parsed {
        self.bump();
        let is_triple = self.one_of("a property of the target", &["triple", "datalayout"])? == 0;
        self.expect(Kind::Equals)?;
        let text = self.located_string()?;
        if is_triple {
            self.module.tables.triple = Some(text);
            return Ok(());
        }
        let layout = Layout::parse(&text.bytes).or_else(|message| self.fail(text.span, message))?;
        if layout.program_address_space != self.layout.program_address_space
            && !self.module.tables.order.is_empty()
        {
            return self.fail(
                text.span,
                "this layout moves functions to another address space, so it must come before them",
            );
        }
        (self.layout, self.module.tables.layout) = (layout, Some(text));
        Ok(())
    }

    /// `$name = comdat any`
    fn comdat_definition(&mut self) -> Parsed {
        let id = self.comdat()?;
        let span = self.previous;
        let comdat = &mut self.module.tables.comdats[id];
        let first = std::mem::replace(&mut comdat.span, span);
        if comdat.selection.replace(Selection::Any).is_some() {
            self.duplicate(span, first, "");
        }
        self.expect(Kind::Equals)?;
        self.expect_word("comdat")?;
        self.module.tables.comdats[id].selection = Some(self.keyword("a kind of selection")?);
        Ok(())
    }

    /// `%T = type …`
    fn type_definition(&mut self) -> Parsed {
        let token = self.bump();
        let (name, span) = (self.name(token), token.span);
        if let Some(first) = self
            .names
            .types
            .get(&name)
            .and_then(|entry| entry.definition)
        {
            self.duplicate(span, first, "");
            return Err(Reported);
        }
        let defined = self.type_body(token, &name);
        if defined.is_err() {
            self.define_struct(name, span, StructBody::Undefined);
            self.module.lost.insert(span);
        }
        defined
    }

    fn type_body(&mut self, token: Token, name: &Name) -> Parsed {
        self.expect(Kind::Equals)?;
        if matches!(self.word, "global" | "constant") {
            self.mark_global_unparsed(token);
            return self.fail(
                token.span,
                format!("a global's name starts with `@`; write `@{name}`"),
            );
        }
        self.expect_word("type")?;
        let body = if self.eat_word("opaque") {
            StructBody::Opaque
        } else if self.at_fields() {
            StructBody::Fields(self.fields()?)
        } else {
            return self.type_alias(name, token.span);
        };
        self.define_struct(name.clone(), token.span, body);
        Ok(())
    }

    fn type_alias(&mut self, name: &Name, span: Span) -> Parsed {
        let (ty, written) = self.located_type()?;
        if ty == TypeId::VOID {
            return self.fail(
                written,
                "`void` cannot be given a name; for an unknown struct, write `opaque`",
            );
        }
        if self.names.types.contains_key(name) {
            return self.fail(
                span,
                format!("`%{name}` is not a struct, so it must be defined before it is used"),
            );
        }
        self.names.types.insert(
            name.clone(),
            TypeName {
                ty,
                definition: Some(span),
            },
        );
        Ok(())
    }

    fn define_struct(&mut self, name: Name, span: Span, body: StructBody) {
        let entry = self.mention_type(name.clone(), span);
        entry.definition = Some(span);
        let ty = entry.ty;
        if let Type::Named(id) = self.module.tables.types[ty] {
            self.module.tables.types.structs[id] = NamedStruct { name, body, span };
        }
    }
}
