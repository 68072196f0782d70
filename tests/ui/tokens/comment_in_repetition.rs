use ir_runtime::ir;

macro_rules! stores {
    ($($name:ident)*) => {
        ir! {
            define void @f(ptr %a, ptr %b) {
                $(store i8 0, ptr %$name) ;*
                ret void
            }
        }
    };
}

stores!(a b);

fn main() {}
