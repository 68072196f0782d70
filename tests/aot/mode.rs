//! Lets a test that is written for the JIT run on `#[aot]` modules.

use ir_runtime::Blueprint;

/// `ir!` with `#[aot]` on each module, and a `module()` that gives its one instance. A module with
/// parameters stays the JIT's.
macro_rules! ir {
    () => {};
    ($(#$attribute:tt)* $visibility:vis mod $name:ident $params:tt { $($body:tt)* } $($rest:tt)*) => {
        ir_runtime::ir! { $(#$attribute)* $visibility mod $name $params { $($body)* } }
        crate::ir! { $($rest)* }
    };
    ($(#$attribute:tt)* $visibility:vis mod $name:ident $body:tt $($rest:tt)*) => {
        #[allow(dead_code, unused_imports, clippy::module_inception)]
        $visibility mod $name {
            pub(crate) use self::$name::*;
            use super::*;

            ir_runtime::ir! { #[aot] $(#$attribute)* mod $name $body }

            pub(crate) fn module() -> &'static Compiled {
                &__IR_INSTANCE
            }
        }
        crate::ir! { $($rest)* }
    };
    ($($body:tt)*) => {
        ir_runtime::ir! { #[aot] $($body)* }
    };
}
pub(crate) use ir;

/// What a `module()` gives.
pub trait Module {
    type Copies;

    fn copies(&self) -> Self::Copies;
}

impl<C> Module for &'static C {
    type Copies = [&'static C; 1];

    fn copies(&self) -> Self::Copies {
        [self]
    }
}

impl<C> Module for Blueprint<C> {
    type Copies = [C; 3];

    fn copies(&self) -> Self::Copies {
        crate::support::jit::at_each_level(self)
    }
}

/// Each copy of a module's code.
pub fn at_each_level<M: Module>(module: &M) -> M::Copies {
    module.copies()
}
