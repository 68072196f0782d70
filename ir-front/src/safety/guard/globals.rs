//! The globals that guards add to a module.

use ir_model::hash::Map;
use ir_model::plan::FAULT;
use ir_model::*;

use crate::analysis::library::MEMCHR;
use crate::source::{Sources, Span};

/// How much of an instruction a message quotes.
const MAX_QUOTE: usize = 200;

pub(super) struct Globals<'a> {
    pub tables: Tables,
    /// [`FAULT`], once a guard needs it.
    pub fault: Option<GlobalId>,
    /// The constant that holds all messages, once a guard needs it, and its bytes so far.
    messages: Option<GlobalId>,
    text: Vec<u8>,
    /// The table of bounds that goes with each table of pointers.
    pub bounds_tables: Map<GlobalId, GlobalId>,
    memchr: Option<GlobalId>,
    sources: &'a Sources,
    /// The few intrinsics that guards have called so far, by name.
    intrinsics: Vec<(String, GlobalId)>,
}

impl<'a> Globals<'a> {
    pub fn new(tables: Tables, sources: &'a Sources) -> Self {
        Self {
            tables,
            fault: None,
            bounds_tables: Map::default(),
            memchr: None,
            messages: None,
            text: Vec::new(),
            sources,
            intrinsics: Vec::new(),
        }
    }

    pub fn int(&mut self, bits: u32) -> TypeId {
        self.tables.types.intern(Type::Int(bits))
    }

    pub fn bytes(&mut self, len: u64) -> TypeId {
        let element = self.int(8);
        self.tables.types.intern(Type::Array {
            len: Count::Known(len),
            element,
        })
    }

    /// `lane`, or a vector of them if `like` is a vector.
    pub fn shaped_like(&mut self, like: TypeId, lane: TypeId) -> TypeId {
        match self.tables.types[like] {
            Type::Vector { len, scalable, .. } => self.tables.types.intern(Type::Vector {
                len,
                scalable,
                element: lane,
            }),
            _ => lane,
        }
    }

    /// An intrinsic by its unmangled name. Each call declares it for its own types.
    pub fn intrinsic(&mut self, name: &str, span: Span) -> GlobalId {
        if let Some(&(_, id)) = self.intrinsics.iter().find(|known| known.0 == name) {
            return id;
        }
        let symbol = format!("llvm.{name}");
        let id = self.add(symbol, GlobalKind::Undefined, TypeId::UNKNOWN, span);
        self.intrinsics.push((name.to_owned(), id));
        id
    }

    pub fn fault(&mut self, span: Span) -> GlobalId {
        if let Some(id) = self.fault {
            return id;
        }
        let params = vec![TypeId::PTR, self.int(64)];
        let flag = |name: &str| Attribute {
            kind: AttributeKind::Flag(name.into()),
            span,
        };
        let attributes = Attributes {
            function: vec![flag("cold"), flag("noreturn")],
            ..Attributes::default()
        };
        let function = Function {
            defined: true,
            attributes,
            ..Function::default()
        };
        let id = self.function(FAULT, TypeId::VOID, params, function, span);
        *self.fault.insert(id)
    }

    /// Adds a message that says what went wrong in the instruction at `span`. Gives its code, which is its
    /// offset in [`messages`](Self::messages), and its length, which is also in the four bytes before it.
    pub fn message(&mut self, problem: &str, span: Span) -> (u32, u32) {
        let file = (self.sources.find(span)).map_or("", |(source, _)| &source.file);
        let line = self.sources.locate(span).line;
        let text = String::from_utf8_lossy(self.sources.text(span));
        let words: Vec<_> = text.split_whitespace().collect();
        let message = format!(
            "{problem} in `{:.MAX_QUOTE$}` at {file}:{line}",
            words.join(" ")
        );

        self.text.extend((message.len() as u32).to_le_bytes());
        let code = self.text.len() as u32;
        self.text.extend(message.as_bytes());
        (code, message.len() as u32)
    }

    /// The constant that holds all messages.
    pub fn messages(&mut self, span: Span) -> GlobalId {
        let id = self.messages.unwrap_or_else(|| {
            let kind = GlobalKind::Variable(Box::default());
            self.add("ir.checked.messages".into(), kind, TypeId::UNKNOWN, span)
        });
        *self.messages.insert(id)
    }

    /// Gives [`messages`](Self::messages) its contents.
    pub fn finish_messages(&mut self) {
        let Some(id) = self.messages else { return };
        let ty = self.bytes(self.text.len() as u64);
        let global = &mut self.tables.globals[id];
        let (value, span) = (Value::String(std::mem::take(&mut self.text)), global.span);
        let text = Operand::new(ty, value, span);
        (global.kind, global.ty) = (constant_kind(text), ty);
        global.symbol.align = Some(1);
    }

    /// A private constant, with `role` in its name.
    pub fn constant(&mut self, role: &str, value: Operand) -> GlobalId {
        let (ty, span) = (value.ty, value.span);
        let name = format!("ir.checked.{role}.{}", self.tables.globals.len());
        self.add(name, constant_kind(value), ty, span)
    }

    /// The C library's `memchr`, which is declared if the module has not done so.
    pub fn memchr(&mut self, span: Span) -> GlobalId {
        let declared = self.memchr.or_else(|| {
            let mut globals = self.tables.globals.iter();
            let found = globals.find(|(_, global)| global.name.text() == Some(MEMCHR.as_bytes()));
            found.map(|(id, _)| id)
        });
        let id = declared.unwrap_or_else(|| {
            let params = vec![TypeId::PTR, TypeId::I32, self.int(64)];
            self.function(MEMCHR, TypeId::PTR, params, Function::default(), span)
        });
        *self.memchr.insert(id)
    }

    fn function(
        &mut self,
        name: &str,
        result: TypeId,
        params: Vec<TypeId>,
        mut function: Function,
        span: Span,
    ) -> GlobalId {
        function.attributes.params = vec![Vec::new(); params.len()];
        function.param_spans = vec![span; params.len()];
        let ty = self.tables.types.intern(Type::Function {
            result,
            params,
            variadic: false,
        });
        self.add(
            name.into(),
            GlobalKind::Function(Box::new(function)),
            ty,
            span,
        )
    }

    /// The header of a copy of a function, with more parameters.
    pub fn copy_function(&mut self, original: GlobalId, extra: &[TypeId]) -> GlobalId {
        let mut global = self.tables.globals[original].clone();
        let mut ty = self.tables.types[global.ty].clone();
        if let (GlobalKind::Function(function), Type::Function { params, .. }) =
            (&mut global.kind, &mut ty)
        {
            params.extend(extra);
            function.attributes.params.resize(params.len(), Vec::new());
            function.param_spans.resize(params.len(), global.span);
        }
        let name = String::from_utf8_lossy(global.name.text().unwrap_or_default());
        let name = format!("ir.checked.{}.{name}", self.tables.globals.len());
        let ty = self.tables.types.intern(ty);
        let id = self.add(name, global.kind, ty, global.span);
        self.tables.globals[id].symbol.linkage = Linkage::Internal;
        self.tables.globals[id].whole = global.whole;
        id
    }

    fn add(&mut self, name: String, kind: GlobalKind, ty: TypeId, span: Span) -> GlobalId {
        let is_listed = !matches!(kind, GlobalKind::Undefined);
        let is_declared = matches!(&kind, GlobalKind::Function(function) if !function.defined);
        let mut symbol = Symbol::default();
        if is_listed && !is_declared {
            symbol.linkage = Linkage::Private;
        }
        let id = self.tables.globals.push(Global {
            name: Name::Text(name.into_bytes()),
            kind,
            ty,
            symbol,
            span,
            whole: span,
        });
        self.tables.order.extend(is_listed.then_some(id));
        id
    }
}

fn constant_kind(value: Operand) -> GlobalKind {
    GlobalKind::Variable(Box::new(Variable {
        constant: true,
        initializer: Some(value),
        ..Variable::default()
    }))
}
