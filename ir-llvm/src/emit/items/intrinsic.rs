//! Declaring intrinsics. LLVM itself says what each is called and whether its type is right.

use std::ffi::{CStr, CString};
use std::sync::{LazyLock, PoisonError, RwLock};

use inkwell::context::Context;
use inkwell::module::Module;
use ir_model::hash::Map;
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Global, GlobalKind, Name};

use super::Items;
use super::outdated::is_safe_to_read;
use crate::emit::failure::{Failure, Result, bail, c_string, invalid};
use crate::llvm::ir::{Ctx, Ty, TypeKey, Unit, Val};
use crate::llvm::upgrade::upgrade;

/// What LLVM makes of an `@llvm.*` name with a type.
#[derive(Clone)]
enum Status {
    /// An intrinsic, with its mangled name.
    Current(CString),
    /// An old form, which LLVM rewrites when it reads a module.
    Outdated,
    /// An intrinsic that cannot have this type.
    Mistyped,
    /// It may be an old form, but not one whose upgrade is known to be safe.
    NotUpgradable,
    Unknown,
}

impl<'ctx> Items<'ctx> {
    pub(crate) fn is_intrinsic(&self, name: &Name) -> bool {
        self.symbol(name)
            .is_ok_and(|name| name.starts_with(b"llvm."))
    }

    pub(super) fn declares_intrinsic(&self, global: &Global) -> bool {
        matches!(&global.kind, GlobalKind::Function(function) if !function.defined)
            && self.is_intrinsic(&global.name)
    }

    /// Gives whether a global declares an intrinsic just as LLVM would. Any other declaration of one
    /// makes the module outdated: LLVM rewrites some calls even if only the name is wrong.
    pub(crate) fn check_intrinsic_declaration(&mut self, global: &Global) -> Result<bool> {
        if !self.declares_intrinsic(global) {
            return Ok(false);
        }
        let (name, ty) = (c_string(self.symbol(&global.name)?)?, self.ty(global.ty)?);
        match self.supported_status(&name, ty)? {
            Status::Current(mangled) if mangled == name || older_name(&name, ty).is_some() => {
                return Ok(true);
            }
            Status::Unknown => {}
            _ => self.is_outdated = true,
        }
        Ok(false)
    }

    /// Declares an intrinsic, with the attributes that LLVM gives it. It is none if LLVM knows no
    /// such function.
    pub(super) fn declare_intrinsic(
        &mut self,
        name: &Name,
        ty: Ty<'ctx>,
    ) -> Result<Option<Val<'ctx>>> {
        let name = c_string(self.symbol(name)?)?;
        let shown = name.to_bytes().escape_ascii();
        match self.supported_status(&name, ty)? {
            Status::Current(mangled) => Ok(Some(match self.unit.find(&mangled) {
                Some(function) if function.value_type() == ty => function,
                _ => self.unit.add_function(&mangled, ty, None),
            })),
            Status::Outdated if self.is_fragment => {
                bail!("`@{shown}` as `{ty}` is an old form; a fragment needs the current one")
            }
            Status::Mistyped if self.is_fragment => {
                bail!("`@{shown}` cannot have the type `{ty}`")
            }
            Status::Outdated => {
                self.is_outdated = true;
                Ok(Some(self.unit.add_function(&name, ty, None)))
            }
            Status::Mistyped | Status::NotUpgradable | Status::Unknown => Ok(None),
        }
    }

    /// An older LLVM takes a newer intrinsic for an ordinary function, or for a mistake.
    fn supported_status(&self, name: &CStr, ty: Ty<'ctx>) -> Result<Status> {
        let status = status(name, ty);
        let is_newer = match status {
            Status::NotUpgradable => return Err(self.not_upgradable(name, ty)),
            Status::Unknown => true,
            _ if cfg!(llvm_at_least = "22") => false,
            // The checker has not seen a fragment's spliced types.
            Status::Mistyped => !self.is_fragment,
            Status::Current(_) | Status::Outdated => false,
        };
        if is_newer && ir_model::intrinsic::find(name.to_bytes()).is_some() {
            let name = name.to_string_lossy();
            return Err(Failure::unsupported(format_args!("`@{name}` as `{ty}`")));
        }
        Ok(status)
    }

    fn not_upgradable(&self, name: &CStr, ty: Ty<'ctx>) -> Failure {
        let (id, shown) = (Ctx::intrinsic(name.to_bytes()), name.to_string_lossy());
        let current = match id {
            0 => "no current intrinsic has that name".to_owned(),
            _ if Ctx::is_overloaded(id) => "no current form has that type".to_owned(),
            _ => format!("its type today is `{}`", self.context.intrinsic_type(id)),
        };
        match self.is_fragment {
            true => invalid!("`@{shown}` cannot have the type `{ty}`; {current}"),
            false => Failure::unsupported(format_args!(
                "`@{shown}` as `{ty}` ({current}, and `ir!` upgrades only the common old forms)"
            )),
        }
    }

    /// The intrinsic for a call that has no declaration.
    pub(crate) fn intrinsic(&mut self, name: &'static Name, ty: Ty<'ctx>) -> Result<Val<'ctx>> {
        if let Some(&function) = self
            .cache
            .as_ref()
            .and_then(|cache| cache.intrinsics.get(&(name, ty)))
        {
            return Ok(function);
        }
        let Some(function) = self.declare_intrinsic(name, ty)? else {
            let name = self.symbol(name)?.escape_ascii();
            bail!("LLVM has no intrinsic `@{name}` of type `{ty}`");
        };
        if !self.is_fragment {
            self.cache().intrinsics.insert((name, ty), function);
        }
        Ok(function)
    }

    /// The type that an intrinsic has with these parameters, for `call _`.
    pub(crate) fn intrinsic_type(&self, name: &Name, params: &[Ty<'ctx>]) -> Result<Ty<'ctx>> {
        let (name, mut context) = (c_string(self.symbol(name)?)?, self.context);
        let id = Ctx::intrinsic(name.to_bytes());
        if id != 0 && !Ctx::is_overloaded(id) {
            return Ok(context.intrinsic_type(id));
        }

        // An overloaded result is nearly always made from an operand's type.
        let mut results = vec![context.void_type()];
        for &param in params {
            let bit = context.int_type(1);
            let (lane, bits) = match param.shape() {
                Shape::Vector { element, .. } => (element, context.vector_like(param, bit)),
                Shape::Int(_) | Shape::Float(_) | Shape::Pointer(_) => (param, bit),
                _ => continue,
            };
            results.extend([param, lane, bits, context.pair(param, bits)]);
        }
        let mut types = results
            .into_iter()
            .map(|result| result.function(params, false));
        types
            .find(|&ty| matches!(status(&name, ty), Status::Current(_)))
            .ok_or_else(|| {
                invalid!(
                    "these arguments do not say what `@{}` returns; write the type",
                    name.to_string_lossy()
                )
            })
    }
}

/// What this LLVM calls an intrinsic that a later one renamed. LLVM 23 overloads some on their
/// pointer, as in `llvm.returnaddress.p0`, and has `pdep` and `pext` for every target. Before
/// LLVM 20, `stepvector` was experimental.
pub(super) fn older_name(name: &CStr, ty: Ty<'_>) -> Option<CString> {
    let name = name.to_str().ok()?.strip_prefix("llvm.")?;
    if !cfg!(llvm_at_least = "20") && name.split('.').next() == Some("stepvector") {
        return match status(c"llvm.experimental.stepvector", ty) {
            Status::Current(mangled) => Some(mangled),
            _ => None,
        };
    }
    let older = match name.rsplit_once('.')? {
        _ if cfg!(llvm_at_least = "23") => return None,
        (base @ ("pdep" | "pext"), int) => {
            format!("llvm.x86.bmi.{base}.{}", int.strip_prefix('i')?)
        }
        (base, "p0") => format!("llvm.{base}"),
        _ => return None,
    };
    let id = Ctx::intrinsic(older.as_bytes());
    let fits = id != 0 && !Ctx::is_overloaded(id) && ty.context().intrinsic_type(id) == ty;
    CString::new(older).ok().filter(|_| fits)
}

/// Asking LLVM is slow, so the process keeps each answer.
fn status(name: &CStr, ty: Ty<'_>) -> Status {
    type ByType = Map<TypeKey, Status>;
    static KNOWN: LazyLock<RwLock<Map<CString, ByType>>> = LazyLock::new(RwLock::default);

    let key = ty.key();
    if key.has_named_struct() {
        return uncached_status(name, ty);
    }
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    if let Some(status) = known.get(name).and_then(|by_type| by_type.get(&key)) {
        return status.clone();
    }
    drop(known);
    let status = uncached_status(name, ty);
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    (known.entry(name.into()).or_default()).insert(key, status.clone());
    status
}

fn uncached_status(name: &CStr, ty: Ty<'_>) -> Status {
    let id = Ctx::intrinsic(name.to_bytes());
    if id != 0 && !Ctx::is_overloaded(id) && ty.context().intrinsic_type(id) == ty {
        Status::Current(name.into())
    } else if let Some(older) = older_name(name, ty) {
        Status::Current(older)
    } else if is_safe_to_read(name, id, ty) {
        ask_llvm(name, id, ty)
    } else {
        Status::NotUpgradable
    }
}

/// The C API can neither match a signature nor mangle from one. LLVM does both when it reads a
/// declaration, and corrects a wrong suffix only if the type is right.
fn ask_llvm(name: &CStr, id: u32, ty: Ty<'_>) -> Status {
    let suffix: &[u8] = if id != 0 && Ctx::is_overloaded(id) {
        b".unmangled"
    } else {
        b""
    };
    let asked = CString::new([name.to_bytes(), suffix].concat()).expect("neither part has a NUL");
    let module = ty.context().inkwell().create_module("");
    Unit::of(&module).add_function(&asked, ty, None);

    let context = Context::create();
    let read = upgrade(module, Ctx::of(&context));
    let function = read.as_ref().ok().and_then(Module::get_first_function);
    let has_type = |function: &_| Val::of(function).value_type().to_string() == ty.to_string();
    let function = function.filter(has_type);
    match function.as_ref().map(|function| function.get_name()) {
        Some(name) if name == &*asked && id == 0 => Status::Unknown,
        Some(name) if name == &*asked => Status::Mistyped,
        Some(name) if Ctx::intrinsic(name.to_bytes()) == id => Status::Current(name.into()),
        _ => Status::Outdated,
    }
}
