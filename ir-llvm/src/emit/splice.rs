//! What splices evaluate to.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ir_model::opcode::Opcode;
use ir_model::{Float, FloatKind, Id, Int, SpliceId};
use smallvec::SmallVec;

use crate::llvm::ir::{Meta, Ty, Val};

/// Rust data, which becomes a constant once its type is known.
#[derive(Clone, Debug)]
pub enum RustData {
    /// An integer, and the width of its Rust type.
    Int(Int, u32),
    /// A float, in the format of its Rust type.
    Float(Float),
    /// A `bool`.
    Bool(bool),
    /// A slice or an array.
    List(Arc<[RustData]>),
    /// A string, without a terminator.
    Text(Arc<[u8]>),
    /// A raw pointer.
    Address(usize),
    /// A `#<T>`.
    Type(Arc<RustType>),
}

/// The layout of a Rust type, and of a place inside it.
#[derive(Clone, Debug)]
pub struct RustType {
    /// The size of the place.
    pub(crate) size: usize,
    /// The alignment that the place is sure to have.
    pub(crate) align: usize,
    pub(crate) scalar: Option<ScalarType>,
    /// From the start of the type to the place.
    pub(crate) offset: usize,
    /// What the indices of a `getelementptr` step through to reach the place, from the outside in.
    pub(crate) containers: Vec<Container>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Container {
    /// The next step is to the field at `offset`.
    Struct {
        size: usize,
        offset: usize,
    },
    Array {
        len: usize,
    },
}

/// The IR type of a Rust number, `bool` or pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    /// This many bits; a `bool` has one.
    Int(u32),
    /// `f32` or `f64`.
    Float(FloatKind),
    /// A thin pointer.
    Pointer,
}

/// A Rust function that is spliced as a callee.
#[derive(Clone, Debug)]
pub struct RustFunction {
    /// Its type's name, which other functions may share.
    pub name: &'static str,
    /// The address of the thunk that calls it.
    pub thunk: usize,
    /// The value of a function pointer, which the thunk takes before the call's arguments.
    pub pointer: Option<usize>,
    /// Its result and its parameters, if rustc could not check them against the call.
    pub signature: Option<(Option<ScalarType>, Vec<ScalarType>)>,
}

/// The value of a splice.
#[derive(Clone, Debug)]
pub(crate) enum Spliced<'ctx> {
    Data(RustData),
    /// A value or a block.
    Value(Val<'ctx>),
    Type(Ty<'ctx>),
    Name(Box<str>),
    Function(Box<RustFunction>),
    Linkage(inkwell::module::Linkage),
    /// A node of debug info.
    Debug(Meta<'ctx>),
    /// None if it is neither a binary operation nor a cast.
    Opcode(Option<Opcode>),
    IntPredicate(inkwell::IntPredicate),
    FloatPredicate(inkwell::FloatPredicate),
}

/// What a splice gives: inside a repetition, that may be one item for each iteration.
#[derive(Clone, Debug)]
pub(crate) enum SpliceValue<T> {
    /// Its instruction was dropped, so it did not run.
    Skipped,
    One(T),
    Sequence(Vec<T>),
}

impl<T> SpliceValue<T> {
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> SpliceValue<U> {
        match self {
            Self::Skipped => SpliceValue::Skipped,
            Self::One(one) => SpliceValue::One(convert(one)),
            Self::Sequence(items) => {
                SpliceValue::Sequence(items.into_iter().map(convert).collect())
            }
        }
    }
}

/// The values of the splices so far, by id.
pub(crate) struct Splices<'ctx> {
    /// Dropping each entry is a large part of a short fragment's time, and seldom frees anything.
    values: ManuallyDrop<SmallVec<[SpliceValue<Spliced<'ctx>>; 4]>>,
    owns_memory: bool,
}

impl<'ctx> Splices<'ctx> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            values: ManuallyDrop::new(SmallVec::new()),
            owns_memory: false,
        }
    }

    #[inline]
    pub(super) fn get(&self, id: SpliceId) -> Option<&SpliceValue<Spliced<'ctx>>> {
        self.values.get(id.index())
    }

    /// Splices run in the order of their ids, and those in dropped code not at all.
    #[inline(never)]
    pub(super) fn push(&mut self, id: SpliceId, value: SpliceValue<Spliced<'ctx>>) {
        self.owns_memory = true;
        while self.values.len() < id.index() {
            self.values.push(SpliceValue::Skipped);
        }
        self.values.push(value);
    }

    #[inline(never)]
    pub(crate) fn push_value(&mut self, id: SpliceId, value: Val<'ctx>) {
        self.push_handle(id, || Spliced::Value(value));
    }

    #[inline(never)]
    pub(crate) fn push_type(&mut self, id: SpliceId, ty: Ty<'ctx>) {
        self.push_handle(id, || Spliced::Type(ty));
    }

    /// Writes the entry in place. `push` would copy it just after it was written, which stalls the CPU.
    #[inline(always)]
    fn push_handle(&mut self, id: SpliceId, handle: impl FnOnce() -> Spliced<'ctx>) {
        let len = id.index();
        if self.values.len() != len || len >= self.values.inline_size() {
            return self.push(id, SpliceValue::One(handle()));
        }
        // SAFETY: there is room for one more entry, which is written before it is counted.
        unsafe {
            (self.values.as_mut_ptr().add(len)).write(SpliceValue::One(handle()));
            self.values.set_len(len + 1);
        }
    }
}

impl Drop for Splices<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.owns_memory {
            *self.values = SmallVec::new();
        }
    }
}

/// The value of one of a module's splices.
#[derive(Clone, Debug)]
pub struct Argument(pub(crate) SpliceValue<RustData>);
