//! Functions, variables, aliases and ifuncs.

use nanoserde::{DeBin, SerBin};

use super::{Attachment, Attribute, Attributes, Bytes, ComdatId, Name, Operand, SpliceId, TypeId};
use crate::Span;

/// Whatever an `@name` stands for.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Global {
    /// The name, without `@`.
    pub name: Name,
    /// What it is.
    pub kind: GlobalKind,
    /// The type of what it points to: a function type for a function.
    pub ty: TypeId,
    /// How it is linked and placed.
    pub symbol: Symbol,
    /// The name at its definition, or at its first use if there is none.
    pub span: Span,
    /// From the first token of its definition to the last, a function's body included.
    pub whole: Span,
}

impl Global {
    /// Its header, if it is a function.
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Its definition, if it is a variable.
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

/// The kinds of global.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum GlobalKind {
    /// Not defined here: an intrinsic that its calls declare, a look-up in a fragment, or a mistake.
    Undefined,
    /// `define` or `declare`
    Function(Box<Function>),
    /// `global` or `constant`
    Variable(Box<Variable>),
    /// `alias`, and what it stands for.
    Alias(Operand),
    /// `ifunc`, and its resolver.
    IFunc(Operand),
}

/// What all kinds of global may state.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Symbol {
    /// `private`, `weak` and the like.
    pub linkage: Linkage,
    /// A `#linkage`, which takes the place of that.
    pub spliced_linkage: Option<SpliceId>,
    /// `dso_local`
    pub dso_local: bool,
    /// `hidden` or `protected`
    pub visibility: Visibility,
    /// `dllimport` or `dllexport`
    pub dll_storage: DllStorage,
    /// `thread_local`
    pub thread_local: Option<ThreadLocal>,
    /// `unnamed_addr` or `local_unnamed_addr`
    pub unnamed_address: Option<UnnamedAddress>,
    /// The address space, with the layout's default filled in.
    pub address_space: u32,
    /// `section`
    pub section: Option<Bytes>,
    /// `comdat`
    pub comdat: Option<ComdatId>,
    /// `align`
    pub align: Option<u64>,
    /// Metadata.
    pub attachments: Vec<Attachment>,
}

/// The header of a function. Its code is a [`Body`](super::Body).
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Function {
    /// `define` rather than `declare`.
    pub defined: bool,
    /// The calling convention, by LLVM's number; 0 is C's.
    pub convention: u32,
    /// The attributes.
    pub attributes: Attributes,
    /// `gc`
    pub collector: Option<Bytes>,
    /// `prefix`
    pub prefix: Option<Operand>,
    /// `prologue`
    pub prologue: Option<Operand>,
    /// `personality`
    pub personality: Option<Operand>,
    /// The result type's tokens.
    pub result_span: Span,
    /// Each parameter type's tokens.
    pub param_spans: Vec<Span>,
}

/// A global variable.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Variable {
    /// `constant` rather than `global`.
    pub constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// The initial value; none for a declaration.
    pub initializer: Option<Operand>,
    /// The attributes.
    pub attributes: Vec<Attribute>,
}

/// `$name = comdat any`
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Comdat {
    /// The name, without `$`.
    pub name: Bytes,
    /// How the linker chooses; none if the comdat is never defined.
    pub selection: Option<Selection>,
    /// The name at its definition, or at its first use if there is none.
    pub span: Span,
}

keywords! {
    /// How a global is linked.
    #[derive(Default)]
    Linkage {
        #[default]
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }

    /// Who may see a symbol.
    #[derive(Default)]
    Visibility {
        #[default]
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }

    /// Whether a symbol is imported from or exported by a Windows DLL.
    #[derive(Default)]
    DllStorage {
        #[default]
        Default = "",
        Import = "dllimport",
        Export = "dllexport",
    }

    /// A thread-local variable's TLS model.
    ThreadLocal {
        GeneralDynamic = "",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }

    /// Where a global's address does not matter.
    UnnamedAddress {
        Global = "unnamed_addr",
        Local = "local_unnamed_addr",
    }

    /// How the linker chooses among comdats of one name.
    Selection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

impl Linkage {
    /// Whether only its own module sees the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        matches!(
            self,
            Self::Weak | Self::LinkOnce | Self::Common | Self::ExternWeak
        )
    }
}
