use ir_runtime::ir;

ir! {
    mod m(divisor: u32, offset: std::primitive::u32) {
        define i32 @f(i32 %x) {
            %quotient = udiv i32 %x, %divisor
            %sum = add i32 %quotient, offset
            ret i32 %sum
        }
    }
}

fn main() {}
