//! Each module has its own way to run code that nothing has proved, which guards do not cure.

#![forbid(unsafe_code)]

use ir_runtime::ir;

ir! {
    #[checked]
    mod library {
        pub fn f(p: *mut u8);
        declare void @free(ptr)
        define void @f(ptr %p) {
            call void @free(ptr %p)
            ret void
        }
    }
}

ir! {
    #[checked]
    mod function_pointer {
        pub fn f(p: *const u8);
        define void @f(ptr %p) {
            call void %p()
            ret void
        }
    }
}

ir! {
    #[checked]
    #[allow(undefined_behavior)]
    mod wrong_type {
        pub fn f() -> i32;
        define internal void @g() { ret void }
        define i32 @f() {
            %r = call i32 @g()
            ret i32 %r
        }
    }
}

ir! {
    #[checked]
    #[allow(undefined_behavior)]
    mod wrong_convention {
        pub fn f();
        define internal void @g() { ret void }
        define void @f() {
            call fastcc void @g()
            ret void
        }
    }
}

ir! {
    #[checked]
    mod wrong_extension {
        pub fn f() -> i8;
        define internal i8 @g() { ret i8 -1 }
        define i8 @f() {
            %r = call zeroext i8 @g()
            ret i8 %r
        }
    }
}

ir! {
    #[checked]
    mod in_a_callee {
        pub fn f() -> i32;
        define internal i32 @g() { ret i32 poison }
        define i32 @f() {
            %r = call i32 @g()
            ret i32 %r
        }
    }
}

ir! {
    #[checked]
    mod computed_branch {
        pub fn f(p: *const u8);
        define void @f(ptr %p) {
            indirectbr ptr %p, [label %next]
        next:
            ret void
        }
    }
}

ir! {
    #[checked]
    mod assembly {
        pub fn f();
        define void @f() {
            call void asm sideeffect "ud2", ""()
            ret void
        }
    }
}

ir! {
    #[checked]
    mod module_assembly {
        pub fn f();
        module asm "fmod: ud2"
        define void @f() {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod prologue {
        pub fn f();
        define void @f() prologue i16 2831 {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod naked {
        pub fn f();
        define void @f() naked {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod replaceable {
        pub fn f();
        define available_externally void @abort() { ret void }
        define void @f() {
            call void @abort()
            ret void
        }
    }
}

ir! {
    #[checked]
    mod copied_argument {
        pub fn f(p: *const i64);
        define void @f(ptr byval(i64) %p) {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod constructor {
        pub fn f();
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @g, ptr null }]
        define internal void @g() { ret void }
        define void @f() {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod section {
        pub fn f();
        @hook = global i64 1, section ".init_array"
        define void @f() {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod resolver {
        pub fn f();
        @chosen = ifunc void (), ptr @g
        define internal ptr @g() { ret ptr null }
        define void @f() {
            ret void
        }
    }
}

ir! {
    #[checked]
    mod stack_pointer {
        pub fn f(p: *mut u8);
        define void @f(ptr %p) {
            call void @llvm.stackrestore.p0(ptr %p)
            ret void
        }
    }
}

ir! {
    #[checked]
    mod foreign_layout {
        pub fn f();
        target datalayout = "E-p:32:32"
        define void @f() {
            ret void
        }
    }
}

fn main() {}
