use ir_runtime::ir;

ir! {
    #[cfg_attr(not(debug_assertions), aot(cpus = []))]
    mod in_release {
        define void @f() {
            ret void
        }
    }
}

ir! {
    #[cfg_attr(debug_assertions, checked)]
    define void @g() {
        ret void
    }
}

ir! {
    #[cfg_attr(unix, doc = "Rust's own, aot or not")]
    mod accepted {
        define void @h() {
            ret void
        }
    }
}

fn main() {}
