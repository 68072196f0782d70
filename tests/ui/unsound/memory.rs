//! Each module has its own way to misuse memory.

#![forbid(unsafe_code)]

use ir_runtime::ir;

ir! {
    mod unwritten {
        pub fn f(c: bool) -> i32;
        define i32 @f(i1 %c) {
            %slot = alloca i32
            br i1 %c, label %write, label %read
        write:
            store i32 1, ptr %slot
            br label %read
        read:
            %r = load i32, ptr %slot
            ret i32 %r
        }
    }
}

ir! {
    mod index {
        pub fn f(i: i64);
        define void @f(i64 %i) {
            %slot = alloca [4 x i32]
            %p = getelementptr i32, ptr %slot, i64 %i
            store i32 0, ptr %p
            ret void
        }
    }
}

ir! {
    mod slice {
        pub fn f(values: &[i32]) -> i32;
        define i32 @f(ptr %values, i64 %len) {
            %r = load i32, ptr %values
            ret i32 %r
        }
    }
}

ir! {
    mod shared_reference {
        pub fn f(value: &i32);
        define void @f(ptr %value) {
            store i32 0, ptr %value
            ret void
        }
    }
}

ir! {
    #[allow(undefined_behavior)]
    mod constant {
        pub fn f();
        @c = constant i32 1
        define void @f() {
            store i32 0, ptr @c
            ret void
        }
    }
}

ir! {
    mod misaligned {
        pub fn f();
        @g = global <4 x i32> zeroinitializer, align 4
        define void @f() {
            store <4 x i32> zeroinitializer, ptr @g, align 16
            ret void
        }
    }
}

ir! {
    mod padding {
        pub fn f() -> i64;
        define i64 @f() {
            %slot = alloca { i8, i32 }, align 8
            store { i8, i32 } zeroinitializer, ptr %slot
            %r = load i64, ptr %slot
            ret i64 %r
        }
    }
}

ir! {
    mod bool_of_byte {
        pub fn f(x: u8) -> bool;
        define i1 @f(i8 %x) {
            %slot = alloca i8
            store i8 %x, ptr %slot
            %r = load i1, ptr %slot
            ret i1 %r
        }
    }
}

ir! {
    mod not_in_bounds {
        pub fn f(p: *mut u8) -> *mut u8;
        define ptr @f(ptr %p) {
            %r = getelementptr inbounds i8, ptr %p, i64 1
            ret ptr %r
        }
    }
}

ir! {
    mod dead_slot {
        pub fn f();
        define void @f() {
            %slot = alloca i32
            call void @llvm.lifetime.end.p0(ptr %slot)
            store i32 0, ptr %slot
            ret void
        }
    }
}

ir! {
    #[checked]
    mod raw_pointer {
        pub fn f(p: *const i32) -> i32;
        define i32 @f(ptr %p) {
            %r = load i32, ptr %p
            ret i32 %r
        }
    }
}

ir! {
    #[checked]
    mod forged_pointer {
        pub fn f(address: u64);
        define void @f(i64 %address) {
            %p = inttoptr i64 %address to ptr
            store i8 0, ptr %p
            ret void
        }
    }
}

ir! {
    #[checked]
    mod kept_slice {
        pub fn f(values: &[i32]) -> i32;
        @kept = global ptr null
        define i32 @f(ptr %values, i64 %len) {
            %old = load ptr, ptr @kept
            store ptr %values, ptr @kept
            %r = load i32, ptr %old
            ret i32 %r
        }
    }
}

ir! {
    #[checked]
    mod dangling {
        pub fn f() -> *mut i32;
        define ptr @f() {
            %slot = alloca i32
            ret ptr %slot
        }
    }
}

ir! {
    mod dynamic_slot {
        pub fn f(n: u64);
        define void @f(i64 %n) {
            %slot = alloca i64, i64 %n
            ret void
        }
    }
}

ir! {
    #[checked]
    mod padding_for_rust {
        pub fn f(bytes: &mut [u8]);
        define void @f(ptr %bytes, i64 %len) {
            store { i8, i32 } zeroinitializer, ptr %bytes, align 1
            ret void
        }
    }
}

ir! {
    #[checked]
    mod slice_of_bools {
        pub fn f(flags: &mut [bool]);
        define void @f(ptr %flags, i64 %len) {
            store i8 2, ptr %flags
            ret void
        }
    }
}

ir! {
    #[checked]
    mod undefined_global {
        pub fn f() -> i32;
        @g = global i32 undef
        define i32 @f() {
            %r = load i32, ptr @g
            ret i32 %r
        }
    }
}

ir! {
    #[checked]
    mod foreign_global {
        pub fn f();
        @environ = external global i64
        define void @f() {
            store i64 1, ptr @environ
            ret void
        }
    }
}

ir! {
    #[checked]
    mod segment {
        pub fn f() -> i8;
        define i8 @f() {
            %r = load i8, ptr addrspace(257) null
            ret i8 %r
        }
    }
}

fn main() {}
