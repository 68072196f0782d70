use ir_runtime::ir;

ir! {
    define double @f(double %x) {
        %r = add double %x, 1.0
        ret double %r
    }
}

fn main() {}
